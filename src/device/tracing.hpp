// Records what work does, on any stream and inside any library, through NVIDIA's CUPTI.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <warpgauge/platform.hpp>

#include "device/costs.hpp"
#include "device/operation.hpp"

namespace warpgauge::detail {

/// Whether the library was built with CUPTI. It does not touch CUDA.
bool can_trace();

/// A kernel that was loaded before this call may get no fingerprint. It slows every later launch of
/// the process. Throws std::runtime_error where CUPTI is missing or taken.
void start_tracing();

struct TracedCall {
  /// In the order in which the GPU began them, followed by the host's.
  Operations operations;
  /// How long the GPU worked, on any stream.
  double busy_us = 0;
  Costs costs;
};

/// Calls `queue_work` on an idle device and waits for it.
TracedCall trace(const std::function<void()>& queue_work, const gpu::DeviceProperties& device);

/// Within trace(), how long the host has waited for the GPU so far. Otherwise 0.
double traced_waiting_us();

/// One launch, copy or fill, by the GPU's clock.
struct TracedSpan {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint32_t stream = 0;
  /// Rises with each call of the host.
  std::uint32_t call = 0;
  Operation operation{};
};

/// Like trace(), but it gives the GPU's operations one by one, in the order of the host's calls.
std::vector<TracedSpan> trace_spans(const std::function<void()>& queue_work);

}  // namespace warpgauge::detail
