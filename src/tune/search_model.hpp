// Guesses which untried points of a search are worth measuring, from the points measured so far.
#pragma once

#include <cstddef>
#include <vector>

#include "tune/search.hpp"

namespace warpgauge::detail {

struct Observation {
  Point point;
  /// Lower is better. Only differences count, and their scale does not.
  double score;
};

/// A Gaussian process: it expects points to score alike where their values are alike, and knows how
/// unsure it is of each guess. Its cost grows with the cube of the number of observations.
class SearchModel {
 public:
  /// `sizes` has the number of values of each axis.
  explicit SearchModel(std::vector<std::size_t> sizes);

  /// Learns from `observations`, which need two different scores, and picks a different candidate
  /// for each entry of `boldness` while they last. A pick has the best score to hope for: the
  /// guess, less that many standard deviations.
  std::vector<Point> pick(const std::vector<Observation>& observations,
                          const std::vector<Point>& candidates,
                          const std::vector<double>& boldness);

 private:
  void learn_weights(const std::vector<Point>& points, const std::vector<float>& scores);

  std::vector<std::size_t> sizes_;
  /// How much each axis matters. They start at 1, and are refined at every call.
  std::vector<double> weights_;
};

}  // namespace warpgauge::detail
