// Takes the place of cuda/tracing.cpp in a build without CUPTI.

#include <stdexcept>

#include "device/tracing.hpp"

namespace warpgauge::detail {

bool can_trace() {
  return false;
}

void start_tracing() {
  throw std::runtime_error("recording kernels needs CUDA's CUPTI, which this build lacks");
}

TracedCall trace(const std::function<void()>& /*queue_work*/,
                 const gpu::DeviceProperties& /*device*/) {
  start_tracing();
  return {};
}

double traced_waiting_us() {
  return 0;
}

std::vector<TracedSpan> trace_spans(const std::function<void()>& /*queue_work*/) {
  start_tracing();
  return {};
}

}  // namespace warpgauge::detail
