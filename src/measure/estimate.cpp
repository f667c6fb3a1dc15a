#include "measure/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics.hpp"

namespace warpgauge::detail {
namespace {

constexpr double kShortestReportedUs = 0.01;
// A sample reads the tick before or after its true length, and both must count.
constexpr double kSlackTicks = 1.5;
// A launch between events costs up to this much more by its position. See event_brackets.cpp.
constexpr double kEventSlackUs = 1.5;
// A context switch strikes fewer launches than this, and a stall that matters strikes more.
constexpr std::size_t kLaunchesPerExcusedStall = 32;
// Among fewer, the slowest launch may be the only sign of a stall that matters.
constexpr std::size_t kFewestToExcuse = 8;

double mean_without_slowest(std::vector<double> samples_us) {
  std::sort(samples_us.begin(), samples_us.end());
  const std::size_t excused =
      std::max<std::size_t>(samples_us.size() / kLaunchesPerExcusedStall, 1);
  if (samples_us.size() >= kFewestToExcuse) samples_us.resize(samples_us.size() - excused);
  return mean(samples_us);
}

// The cost of a launch scatters alike in both brackets, so the n-th shortest of the one is taken
// from the n-th shortest of the other. A stall in the control is no part of that scatter.
std::vector<double> net_launches_us(std::vector<double> gross, std::vector<double> control,
                                    double control_us) {
  std::sort(gross.begin(), gross.end());
  std::sort(control.begin(), control.end());
  for (std::size_t i = 0; i < gross.size(); ++i) {
    const double cost_us = std::min(control[i], control_us + kEventSlackUs);
    gross[i] = std::max(gross[i] - cost_us, kShortestReportedUs);
  }
  std::sort(gross.begin(), gross.end());
  return gross;
}

}  // namespace

double typical_us(const std::vector<double>& samples_us, double tick_us, Timer timer) {
  const double slack_us = timer == Timer::events ? kEventSlackUs : 0;
  return huber_mean(samples_us, std::max(slack_us, kSlackTicks * tick_us));
}

double net_us(const Round& round, Timer timer) {
  return typical_us(round.gross_us, round.tick_us, timer) -
         typical_us(round.control_us, round.tick_us, timer);
}

Timing summarize(const std::vector<Round>& rounds, bool held, Timer timer) {
  Timing timing;
  std::vector<double> gross;
  std::vector<double> control;
  std::vector<double> clocks;
  std::vector<double> queueing;
  for (const Round& round : rounds) {
    gross.insert(gross.end(), round.gross_us.begin(), round.gross_us.end());
    control.insert(control.end(), round.control_us.begin(), round.control_us.end());
    clocks.push_back(round.sm_clock_mhz);
    queueing.push_back(round.queue_us);
    timing.rounds.push_back({round.gross_us.size(), net_us(round, timer),
                             std::lround(round.sm_clock_mhz), round.throttled, round.contended});
    timing.tick_us = std::max(timing.tick_us, round.tick_us);
    timing.throttled_rounds += round.throttled ? 1 : 0;
    timing.contended_rounds += round.contended ? 1 : 0;
  }
  timing.timer = timer;
  timing.held = held;
  timing.samples = gross.size();
  timing.gross_us = typical_us(gross, timing.tick_us, timer);
  timing.control_us = typical_us(control, timing.tick_us, timer);
  timing.net_us = std::max(timing.gross_us - timing.control_us, kShortestReportedUs);
  timing.mean_us = std::max(mean_without_slowest(gross) - timing.control_us, kShortestReportedUs);
  timing.launches_us = net_launches_us(gross, control, timing.control_us);
  timing.below_resolution = timing.net_us < kTimerResolutionUs;
  timing.spread_us = robust_spread(gross);
  timing.queue_us = median(queueing);
  timing.sm_clock_mhz = std::lround(median(clocks));
  return timing;
}

}  // namespace warpgauge::detail
