#pragma once

#include <cstdint>

namespace kernels {

/// A time in ticks of the GPU's steady clock, whose rate depends on the card.
struct Ticks {
  Ticks(std::uint64_t nanoseconds);

  std::uint64_t count;
};

/// Runs for a known time by that clock: a yardstick for timers. Pass it nanoseconds.
__global__ void spin(Ticks length);

}  // namespace kernels
