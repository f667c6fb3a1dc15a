// Records what work does, on any stream and inside any library, through NVIDIA's CUPTI.
#pragma once

#include <functional>

#include <warpgauge/platform.hpp>

#include "device/operation.hpp"

namespace warpgauge::detail {

/// Whether the library was built with CUPTI. It does not touch CUDA.
bool can_trace();

/// A kernel that was loaded before this call may get no fingerprint. It slows every later launch of
/// the process. Throws std::runtime_error where CUPTI is missing or taken.
void start_tracing();

/// Calls `queue_work` on an idle device and waits for it. The operations come in the order in which
/// the GPU began them, followed by the host's.
Operations trace(const std::function<void()>& queue_work, const gpu::DeviceProperties& device);

}  // namespace warpgauge::detail
