#include "sweep/ranking.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics.hpp"

namespace warpgauge::detail {

std::optional<Ranking> rank(const std::vector<Contender>& contenders) {
  constexpr double kPlateauWidth = 0.02;
  constexpr double kStandardErrors = 2;

  std::vector<std::size_t> measured;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    if (!contenders[i].times_us.empty()) measured.push_back(i);
  }
  if (measured.empty()) return std::nullopt;

  const auto time = [&](std::size_t i) { return typical(contenders[i].times_us).value; };
  const auto error = [&](std::size_t i) { return typical(contenders[i].times_us).error; };
  const auto faster = [&](std::size_t a, std::size_t b) { return time(a) < time(b); };

  Ranking ranking;
  ranking.best =
      *std::min_element(measured.begin(), measured.end(), [&](std::size_t a, std::size_t b) {
        return std::pair(contenders[a].dropped, time(a)) <
               std::pair(contenders[b].dropped, time(b));
      });
  ranking.worst = *std::max_element(measured.begin(), measured.end(), faster);
  const double best = time(ranking.best);
  ranking.speedup = time(ranking.worst) / best;
  for (const std::size_t i : measured) {
    const double noise = kStandardErrors * std::hypot(error(i), error(ranking.best));
    if (time(i) - best <= std::max(kPlateauWidth * best, noise)) ranking.plateau.push_back(i);
    if (contenders[i].heuristic && (!ranking.heuristic || faster(i, *ranking.heuristic))) {
      ranking.heuristic = i;
      ranking.heuristic_cost = time(i) / best - 1;
    }
  }
  return ranking;
}

}  // namespace warpgauge::detail
