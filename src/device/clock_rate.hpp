// Finds the rate of the GPU's steady clock from the host's.
#pragma once

#include <cstdint>
#include <functional>

namespace warpgauge::detail {

/// The GPU's clock showed `ticks` at some moment between two readings of the host's.
struct ClockGlimpse {
  std::uint64_t ticks;
  double earliest_seconds;
  double latest_seconds;
};

/// In ticks per microsecond, to two digits, which is exact for every known card. Calls `glimpse`
/// until the rate is certain, for a second at most. Throws std::runtime_error if the clock stands.
std::uint64_t steady_rate_from(const std::function<ClockGlimpse()>& glimpse);

/// The same, for the selected device.
std::uint64_t measure_steady_rate();

}  // namespace warpgauge::detail
