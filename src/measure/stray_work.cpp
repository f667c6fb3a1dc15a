#include "measure/stray_work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "common/stopwatch.hpp"
#include "device/all_streams.hpp"
#include "device/sanitizer.hpp"

namespace warpgauge::detail {
namespace {

// Stray work must show every time, which noise in the host or in the work does not.
constexpr int kTries = 10;
constexpr double kHostNoiseUs = 20;
// Joining all streams adds up to 7 µs to a launch, and nothing where there is none.
constexpr double kJoinNoiseUs = 8;
constexpr double kIdleJoinNoiseUs = 4;
constexpr double kRelativeNoise = 0.05;
// Longer work is not launched again for the finer test.
constexpr double kLongSeconds = 0.02;

/// Work that outlasts the given stream.
double stray_us_by_host(const SamplePlan& plan, const LoneLaunch& first) {
  double least_us = 1e6 * first.stray_seconds;
  for (int i = 1; i < kTries && least_us > kHostNoiseUs; ++i) {
    least_us = std::min(least_us, 1e6 * launch_alone(plan).stray_seconds);
    if (least_us > 1e6 * kLongSeconds) break;
  }
  return least_us > kHostNoiseUs ? least_us : 0;
}

/// Times the work twice: as the timers do, and with every stream made to start and end with it.
/// Stray work runs during the hold in the first case, and inside the bracket in the second.
double stray_us_by_device(const SamplePlan& plan, const LoneLaunch& first, RoundTimer& timer) {
  const Event start = make_event();
  const Event end = make_event();
  const auto on_all_streams = [&](const Work& work) {
    return [&, work](gpu::Stream stream) {
      record(start.get(), stream);
      make_all_streams_wait(start.get());
      work(stream);
      record_all_streams(end.get());
      make_wait(stream, end.get());
    };
  };
  SamplePlan usual{plan.work, Cache::hot, Timer::events, plan.reset};
  SamplePlan joined = usual;
  joined.work = on_all_streams(plan.work);
  usual.linger = std::chrono::microseconds(static_cast<int>(1e6 * first.seconds));

  double longest_usual_us = 0;
  double shortest_joined_us = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kTries; ++i) {
    const Round plain = timer.run(usual, 1, true);
    if (plain.hold_expired) return 0;  // the work synchronises
    const Round all = timer.run(joined, 1, true);
    if (all.hold_expired) return 0;
    longest_usual_us = std::max(longest_usual_us, plain.gross_us[0]);
    shortest_joined_us = std::min(shortest_joined_us, all.gross_us[0]);
    const bool given_is_idle = longest_usual_us < 0.6 * plain.control_us[0];
    const double noise_us = given_is_idle ? kIdleJoinNoiseUs : kJoinNoiseUs;
    if (shortest_joined_us <= (1 + kRelativeNoise) * longest_usual_us + noise_us) return 0;
  }
  return shortest_joined_us - longest_usual_us;
}

}  // namespace

LoneLaunch launch_alone(const SamplePlan& plan) {
  plan.reset(timed_stream());
  wait_for_device("the reset");
  const Stopwatch stopwatch;
  plan.work(timed_stream());
  // An event, because it waits for blocking streams as the timers' events do.
  const Event done = make_event();
  record(done.get(), timed_stream());
  wait_for(done.get(), "the launch");
  const double given_seconds = stopwatch.seconds();
  wait_for_device("the launch");
  const double seconds = stopwatch.seconds();
  // On a slow host, waiting even for an idle device takes as long as stray work would.
  wait_for_device("the launch");
  const double idle_wait_seconds = stopwatch.seconds() - seconds;
  return {seconds, seconds - given_seconds - idle_wait_seconds};
}

void refuse_stray_work(const SamplePlan& plan, const LoneLaunch& first, RoundTimer& timer) {
  if (under_sanitizer()) return;  // its own work after each launch looks the same
  // The first launch's time includes loading the kernels.
  const LoneLaunch launch = first.seconds < 10 * kLongSeconds ? launch_alone(plan) : first;
  double stray_us = stray_us_by_host(plan, launch);
  if (stray_us == 0 && launch.seconds < kLongSeconds && can_join_streams()) {
    stray_us = stray_us_by_device(plan, launch, timer);
  }
  if (stray_us == 0) return;
  throw std::runtime_error(
      fmt::format("about {:.0f} µs of the work runs on a non-blocking stream and cannot be timed: "
                  "use the given "
                  "stream, or make the other stream wait for it first and make it wait for the "
                  "other at the end",
                  stray_us));
}

}  // namespace warpgauge::detail
