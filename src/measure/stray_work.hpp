// Finds work that the timers would miss, because it is on a stream that the given one does not wait
// for.
#pragma once

#include "measure/round_timer.hpp"

namespace warpgauge::detail {

/// One launch, with the whole device idle before and after, by the host's clock.
struct LoneLaunch {
  double seconds = 0;
  /// The part of that for which the device was still busy when the given stream was done.
  double stray_seconds = 0;
};

LoneLaunch launch_alone(const SamplePlan& plan);

/// Throws std::runtime_error if there is such work. `first` is a launch that was already made.
void refuse_stray_work(const SamplePlan& plan, const LoneLaunch& first, RoundTimer& timer);

}  // namespace warpgauge::detail
