#include "measure/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics.hpp"

namespace warpgauge::detail {
namespace {

// The cost of an event pair shifts from round to round by more than samples scatter within one, so
// precision comes from the number of rounds, and is judged between them.
constexpr std::size_t kRoundSamples = 16;  // a whole cycle of RoundTimer's launch positions
// Memory-bound kernels swing by up to 1% over a few milliseconds, which four rounds span. Beyond
// six, another process buys more precision than another round.
constexpr std::size_t kMinRounds = 4;
constexpr std::size_t kMaxRounds = 6;
constexpr double kRoundSeconds = 0.004;
constexpr double kRelativeGoal = 0.002;
constexpr double kAbsoluteGoalUs = 0.04;
constexpr double kCapSeconds = 0.1;
constexpr double kShortestReportedUs = 0.01;

class Sampler {
 public:
  Sampler(const RoundRunner& run_round, const SamplingLimits& limits)
      : run_round_(run_round), limits_(limits) {}

  Timing run() {
    Round pilot = next_round();
    size_ = std::clamp<std::size_t>(static_cast<std::size_t>(kRoundSeconds / cost_of(pilot)), 1,
                                    kRoundSamples);
    // A short kernel's pilot is a poor sample, and a long one's is too dear to drop.
    if (size_ == 1 || limits_.dry_run) keep(std::move(pilot));
    while (!done()) keep(next_round());
    return summarize(rounds_, held_);
  }

 private:
  // Seconds per sample, with an allowance for the flush and the events.
  static double cost_of(const Round& pilot) { return (pilot.gross_us.front() + 50) * 1e-6; }

  // An expired hold means a descheduled host, which a second try cures; a full launch queue, which
  // smaller rounds cure; or work that synchronises, which nothing cures.
  Round next_round() {
    for (int tries = 1;; ++tries) {
      Round round = run_round_(size_, held_);
      if (!round.hold_expired) return round;
      if (tries % 2 != 0) continue;
      if (size_ > 1) {
        size_ = std::max<std::size_t>(size_ / 4, 1);
      } else {
        held_ = false;
        rounds_.clear();
        nets_us_.clear();
        samples_ = 0;
        wall_seconds_ = 0;
      }
    }
  }

  void keep(Round round) {
    nets_us_.push_back(round.net_us());
    samples_ += round.gross_us.size();
    wall_seconds_ += round.wall_seconds;
    rounds_.push_back(std::move(round));
  }

  [[nodiscard]] bool done() const {
    if (rounds_.empty()) return false;
    if (limits_.dry_run) return true;
    if (limits_.hopeless_us > 0 &&
        *std::min_element(nets_us_.begin(), nets_us_.end()) > limits_.hopeless_us)
      return true;
    if (wall_seconds_ < limits_.min_seconds || samples_ < limits_.min_samples) return false;
    if (wall_seconds_ >= kCapSeconds || rounds_.size() >= kMaxRounds) return true;
    return rounds_.size() >= kMinRounds &&
           standard_error(nets_us_) <= std::max(kRelativeGoal * mean(nets_us_), kAbsoluteGoalUs);
  }

  const RoundRunner& run_round_;
  SamplingLimits limits_;
  std::size_t size_ = 1;
  bool held_ = true;
  std::vector<Round> rounds_;
  std::vector<double> nets_us_;
  std::size_t samples_ = 0;
  double wall_seconds_ = 0;
};

}  // namespace

double Round::net_us() const {
  return interquartile_mean(gross_us) - interquartile_mean(control_us);
}

Timing take_samples(const RoundRunner& run_round, const SamplingLimits& limits) {
  return Sampler(run_round, limits).run();
}

Timing summarize(const std::vector<Round>& rounds, bool held) {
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
    timing.rounds.push_back({round.gross_us.size(), round.net_us(), std::lround(round.sm_clock_mhz),
                             round.throttled, round.contended});
    timing.throttled_rounds += round.throttled ? 1 : 0;
    timing.contended_rounds += round.contended ? 1 : 0;
  }
  timing.held = held;
  timing.samples = gross.size();
  timing.gross_us = interquartile_mean(gross);
  timing.control_us = interquartile_mean(control);
  timing.net_us = std::max(timing.gross_us - timing.control_us, kShortestReportedUs);
  timing.below_resolution = timing.net_us < kTimerResolutionUs;
  timing.spread_us = robust_spread(gross);
  timing.queue_us = median(queueing);
  timing.sm_clock_mhz = std::lround(median(clocks));
  return timing;
}

}  // namespace warpgauge::detail
