// Best, worst and plateau within one workload.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace warpgauge::detail {

struct Contender {
  /// One per process; empty for a failed or skipped configuration.
  std::vector<double> times_us;
  bool heuristic = false;
  /// Measured too little to be the best.
  bool dropped = false;
};

/// Indices into the contenders.
struct Ranking {
  std::size_t best = 0;
  std::size_t worst = 0;
  double speedup = 1;
  std::vector<std::size_t> plateau;
  std::optional<std::size_t> heuristic;
  /// The heuristic's time over the best, less 1.
  double heuristic_cost = 0;
};

/// Nothing when no contender has a time.
std::optional<Ranking> rank(const std::vector<Contender>& contenders);

}  // namespace warpgauge::detail
