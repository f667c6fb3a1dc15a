#include "measure/carry_over.hpp"

namespace warpgauge::detail {

unsigned long long CarryOver::count_graphs() const {
  return count_captures(stream_.get());
}

bool CarryOver::reset_persisting_l2(bool by_launch) const {
  return persisting_bytes_ && detail::reset_persisting_l2(*persisting_bytes_, by_launch);
}

bool CarryOver::graphs_slowed(RoundTimer& timer, Timer next) {
  constexpr double kSlowedRatio = 1.2;
  if (first_graph_launch_us_ != 0 && next != Timer::graph) return false;
  timer.warm_up();
  Round round;
  try {
    // After a flush the slow state costs 40% or more. Without one it costs only about 20%.
    round = timer.run({queue_empty, Cache::cold, Timer::graph}, kMostRoundSamples, true);
  } catch (const NotCapturable&) {
    return false;  // the configuration will meet the same, and report it
  }
  if (round.hold_expired) return false;
  const double launch_us = typical_us(round.control_us, round.tick_us, Timer::graph);
  if (first_graph_launch_us_ == 0) first_graph_launch_us_ = launch_us;
  // Eight samples of a coarse timer cannot tell.
  return launch_us > kSlowedRatio * first_graph_launch_us_ + round.tick_us;
}

}  // namespace warpgauge::detail
