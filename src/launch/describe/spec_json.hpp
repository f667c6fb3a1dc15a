// A kernel description as the `config_space` and `kernel` objects of a capture file.
#pragma once

#include <memory>
#include <string>

#include "common/json.hpp"
#include "launch/describe/spec.hpp"

namespace warpgauge::detail {

/// The arguments that expressions read become literals.
Json config_space_json(const KernelSpec& spec, const ArgumentView& arguments);
Json kernel_json(const KernelSpec& spec, const ArgumentView& arguments);

/// Reads `key`, `problem_size`, `config_space` and `kernel` from a whole capture. The spec has that
/// constant problem size, and reads no argument. Source files that the usual search does not find
/// are looked for in `directory`. Throws std::invalid_argument, naming the field.
std::shared_ptr<const KernelSpec> spec_from_json(const Json& capture,
                                                 const std::string& directory = {});

}  // namespace warpgauge::detail
