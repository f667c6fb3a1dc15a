#include "measure/stray_work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <memory>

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
// A host that waits for longer than this ends the hold in any case.
constexpr double kLongerThanHoldSeconds = 0.1;
constexpr int kTracedTries = 3;
// The GPU's engines do not quite agree on when an operation began and ended.
constexpr std::uint64_t kTraceSlackNs = 500;

/// Work that begins, on every stream, when the given one reaches it.
Work starting_all_streams(const Work& work) {
  return [work, start = std::make_shared<Event>(make_event())](gpu::Stream stream) {
    record(start->get(), stream);
    make_all_streams_wait(start->get());
    work(stream);
  };
}

Work ending_all_streams(const Work& work) {
  return [work, end = std::make_shared<Event>(make_event())](gpu::Stream stream) {
    work(stream);
    record_all_streams(end->get());
    make_wait(stream, end->get());
  };
}

SamplePlan probe_of(const SamplePlan& plan, const Work& work) {
  return {work, Cache::hot, Timer::events, plan.reset};
}

/// Whether the host waits for the work on some stream. A host that was switched out ends one hold.
bool waits_for_a_stream(const SamplePlan& plan, RoundTimer& timer) {
  const SamplePlan probe = probe_of(plan, starting_all_streams(plan.work));
  return timer.run(probe, 1, true).hold_expired && timer.run(probe, 1, true).hold_expired;
}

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
  SamplePlan usual = probe_of(plan, plan.work);
  const SamplePlan joined = probe_of(plan, ending_all_streams(starting_all_streams(plan.work)));
  usual.linger = std::chrono::microseconds(static_cast<int>(1e6 * first.seconds));

  double longest_usual_us = 0;
  double shortest_joined_us = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kTries; ++i) {
    const Round plain = timer.run(usual, 1, true);
    const Round all = timer.run(joined, 1, true);
    if (plain.hold_expired || all.hold_expired) return 0;
    longest_usual_us = std::max(longest_usual_us, plain.gross_us[0]);
    shortest_joined_us = std::min(shortest_joined_us, all.gross_us[0]);
    const bool given_is_idle = longest_usual_us < 0.6 * plain.control_us[0];
    const double noise_us = given_is_idle ? kIdleJoinNoiseUs : kJoinNoiseUs;
    if (shortest_joined_us <= (1 + kRelativeNoise) * longest_usual_us + noise_us) return 0;
  }
  return shortest_joined_us - longest_usual_us;
}

/// Stray work must show every time.
double least_traced_stray_us(const SamplePlan& plan, const Work& work, RoundTimer& timer) {
  SamplePlan marked = probe_of(plan, [&work](gpu::Stream stream) {
    queue_trace_mark(stream);
    work(stream);
    queue_trace_mark(stream);
  });
  marked.linger = std::chrono::microseconds(200);  // for a stream that does not wait to begin
  double least_us = std::numeric_limits<double>::infinity();
  for (int i = 0; i < kTracedTries && least_us > 0; ++i)
    least_us = std::min(least_us, stray_us_in(trace_spans([&] { timer.run(marked, 1, true); })));
  return least_us;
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

void cover_other_streams(SamplePlan& plan, const LoneLaunch& first, RoundTimer& timer) {
  if (under_sanitizer()) return;  // its own work after each launch looks the same
  // The first launch's time includes loading the kernels.
  const LoneLaunch launch = first.seconds < 10 * kLongSeconds ? launch_alone(plan) : first;
  double stray_us = stray_us_by_host(plan, launch);
  if (stray_us == 0 && launch.seconds < kLongerThanHoldSeconds && can_join_streams()) {
    if (waits_for_a_stream(plan, timer)) {
      plan.work = starting_all_streams(plan.work);
    } else if (launch.seconds < kLongSeconds) {
      stray_us = stray_us_by_device(plan, launch, timer);
    }
  }
  if (stray_us != 0) throw std::runtime_error(describe_stray_work(stray_us));
}

double stray_us_by_trace(const SamplePlan& plan, RoundTimer& timer) {
  const double stray_us = least_traced_stray_us(plan, plan.work, timer);
  if (stray_us == 0 || !can_join_streams() || !waits_for_a_stream(plan, timer)) return stray_us;
  return least_traced_stray_us(plan, starting_all_streams(plan.work), timer);
}

double stray_us_in(const std::vector<TracedSpan>& spans) {
  const auto is_mark = [](const TracedSpan& span) {
    return is_trace_mark(span.operation.kernel.symbol);
  };
  if (std::count_if(spans.begin(), spans.end(), is_mark) != 2) return 0;
  const auto before = std::find_if(spans.begin(), spans.end(), is_mark);
  const auto after = std::find_if(before + 1, spans.end(), is_mark);
  double all_us = 0;
  double stray_us = 0;
  for (auto span = before + 1; span != after; ++span) {
    const bool outside = span->start_ns + kTraceSlackNs < before->start_ns ||
                         span->end_ns > after->start_ns + kTraceSlackNs;
    all_us += span->operation.time_us;
    if (outside && span->stream != before->stream) stray_us += span->operation.time_us;
  }
  return stray_us > kRelativeNoise * all_us ? stray_us : 0;
}

std::string describe_stray_work(double stray_us) {
  return fmt::format(
      "about {:.0f} µs of the work runs on a non-blocking stream and cannot be timed: use the "
      "given "
      "stream, or make the other stream wait for it first and make it wait for the other at the "
      "end, or have the host wait for the other stream",
      stray_us);
}

}  // namespace warpgauge::detail
