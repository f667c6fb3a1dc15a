// Copies a launch's buffers from the device, before it and after it.
#pragma once

#include <driver_types.h>

#include <filesystem>
#include <functional>
#include <vector>

#include <warpgauge/launch/arguments.hpp>

#include "launch/compile/signature.hpp"
#include "launch/describe/spec.hpp"

namespace warpgauge::detail {

struct RecordedLaunch {
  const KernelSpec& spec;
  const std::vector<KernelParameter>& parameters;
  const ArgumentList& arguments;
  ProblemSize problem;
  cudaStream_t stream;
};

/// Calls `queue` once, whatever else happens. A capture that fails is a warning: only what `queue`
/// throws reaches the caller.
void record_launch(const std::filesystem::path& path, const RecordedLaunch& launch,
                   const std::function<void()>& queue);

}  // namespace warpgauge::detail
