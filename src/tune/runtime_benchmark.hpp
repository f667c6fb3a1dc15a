#pragma once

#include <memory>
#include <string>

#include <warpgauge/runtime_benchmark.hpp>

#include "launch/describe/spec.hpp"

namespace warpgauge::detail {

/// Makes the kernel's tunables the definition's tuning axes, with the restrictions that need no
/// GPU.
void add_tunables(Definition& definition, const std::shared_ptr<const KernelSpec>& spec);

/// "NVRTC 13.0"
std::string runtime_compiler();

/// Of a configuration that NVRTC refuses, which in a tuning space is no fault.
std::string compile_skip_reason(const CompileError& error);

}  // namespace warpgauge::detail
