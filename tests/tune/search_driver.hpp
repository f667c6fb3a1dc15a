#pragma once

#include <algorithm>
#include <limits>

#include "tune/search.hpp"

namespace warpgauge::detail {

/// Empty for a failure.
using TimeOf = std::function<std::optional<double>(const Point&)>;

/// The best time within `budget` evaluations, failures included. As when compiling in parallel, a
/// whole batch is asked for before any of it is told.
inline double best_found(const SearchSpace& space, const TimeOf& time_of, std::uint64_t seed,
                         std::size_t budget) {
  Search search(space, seed);
  double best = std::numeric_limits<double>::infinity();
  while (budget > 0) {
    const std::vector<Point> points = search.ask(std::min(kSearchBatch, budget));
    if (points.empty()) break;
    budget -= points.size();
    for (const Point& point : points) {
      const std::optional<double> time = time_of(point);
      search.tell(point, time);
      best = std::min(best, time.value_or(best));
    }
  }
  return best;
}

}  // namespace warpgauge::detail
