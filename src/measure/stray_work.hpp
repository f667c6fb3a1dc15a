// Finds work that the timers would miss, because it is on a stream that does not wait for the given
// one, or that the given one does not wait for.
#pragma once

#include <string>

#include "device/tracing.hpp"
#include "measure/round_timer.hpp"

namespace warpgauge::detail {

/// One launch, with the whole device idle before and after, by the host's clock.
struct LoneLaunch {
  double seconds = 0;
  /// The part of that for which the device was still busy when the given stream was done.
  double stray_seconds = 0;
};

LoneLaunch launch_alone(const SamplePlan& plan);

/// Changes the plan so that it also times another stream that the host waits for. Throws
/// std::runtime_error for other stray work of about 8 µs or more. `first` is a launch that was
/// already made.
void cover_other_streams(SamplePlan& plan, const LoneLaunch& first, RoundTimer& timer);

/// Finds stray work of any length. It slows every later launch of the process.
double stray_us_by_trace(const SamplePlan& plan, RoundTimer& timer);
/// The time of the operations that were queued between the trace's two marks, and did not run
/// between them. 0 if that is a negligible part of the work. It needs no GPU.
double stray_us_in(const std::vector<TracedSpan>& spans);

std::string describe_stray_work(double stray_us);

}  // namespace warpgauge::detail
