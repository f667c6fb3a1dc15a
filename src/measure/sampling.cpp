#include "measure/sampling.hpp"

#include <algorithm>

#include "common/statistics.hpp"

namespace warpgauge::detail {
namespace {

// Each round has its own placement, and the cost of an event pair shifts from round to round. Both
// outweigh the scatter within a round, so precision comes from rounds, and is judged between them.
struct Policy {
  std::size_t round_samples;
  std::size_t least_rounds;
  /// Beyond this, another process buys more precision than another round.
  std::size_t most_rounds;
  /// For the standard error.
  double relative_goal;
  double absolute_goal_us;
};

// Eight samples are a whole cycle of the launch positions in event_brackets.cpp.
constexpr Policy kEventPolicy{kMostRoundSamples, 6, 10, 0.002, 0.04};
constexpr Policy kGraphPolicy{4, 16, 96, 0.0012, 0.004};
constexpr double kRoundSeconds = 0.002;
// Long rounds need not be as many. Memory-bound kernels swing by up to 1% over a few milliseconds,
// which these span.
constexpr std::size_t kLeastLongRounds = 4;
constexpr double kLeastSeconds = 0.008;
// For the goal, and for anything at all.
constexpr double kGoalCapSeconds = 0.03;
constexpr double kCapSeconds = 0.1;

class Sampler {
 public:
  Sampler(const RoundRunner& run_round, const SamplingLimits& limits, Timer timer)
      : run_round_(run_round),
        limits_(limits),
        timer_(timer),
        policy_(timer == Timer::graph ? kGraphPolicy : kEventPolicy) {}

  Timing run() {
    Round pilot = next_round();
    size_ = std::clamp<std::size_t>(static_cast<std::size_t>(kRoundSeconds / cost_of(pilot)), 1,
                                    policy_.round_samples);
    coarse_ = pilot.tick_us > kFineTickUs;
    // A short kernel's pilot is a poor sample, and a long one's is too dear to drop.
    if (size_ == 1 || limits_.dry_run) keep(std::move(pilot));
    while (!done()) keep(next_round());
    return summarize(rounds_, held_, timer_);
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
    nets_us_.push_back(net_us(round, timer_));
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
    if (wall_seconds_ >= kCapSeconds) return true;
    const std::size_t least =
        wall_seconds_ >= kLeastSeconds && !coarse_ ? kLeastLongRounds : policy_.least_rounds;
    if (rounds_.size() < least) return false;
    if (!coarse_ && (wall_seconds_ >= kGoalCapSeconds || rounds_.size() >= policy_.most_rounds))
      return true;
    return standard_error(nets_us_) <=
           std::max(policy_.relative_goal * mean(nets_us_), policy_.absolute_goal_us);
  }

  const RoundRunner& run_round_;
  SamplingLimits limits_;
  Timer timer_;
  const Policy& policy_;
  std::size_t size_ = 1;
  bool held_ = true;
  /// A coarse clock may have every round that the cap allows.
  bool coarse_ = false;
  std::vector<Round> rounds_;
  std::vector<double> nets_us_;
  std::size_t samples_ = 0;
  double wall_seconds_ = 0;
};

}  // namespace

Timing take_samples(const RoundRunner& run_round, const SamplingLimits& limits, Timer timer) {
  return Sampler(run_round, limits, timer).run();
}

}  // namespace warpgauge::detail
