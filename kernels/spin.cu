#include "kernels/spin.cuh"

#include <warpgauge/platform/device.cuh>

#include "device/platform.hpp"

namespace kernels {

using warpgauge::gpu::steady_ticks;

Ticks::Ticks(std::uint64_t nanoseconds)
    : count(nanoseconds * warpgauge::detail::steady_ticks_per_microsecond() / 1000) {}

__global__ void spin(Ticks length) {
  if (length.count == 0) return;
  // From the edge of a tick: the clock of many cards moves only every 1.024 µs.
  const std::uint64_t entered = steady_ticks();
  std::uint64_t start = entered;
  while (start == entered) start = steady_ticks();
  while (steady_ticks() - start < length.count) {
  }
}

}  // namespace kernels
