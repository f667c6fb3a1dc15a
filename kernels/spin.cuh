#pragma once

#include <cstdint>

namespace kernels {

/// Runs for a known time by the GPU's own nanosecond clock: a yardstick for timers.
__global__ void spin(std::uint64_t nanoseconds);

}  // namespace kernels
