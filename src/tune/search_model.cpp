// The constants were chosen on the development half of benchmarks/performance/search_spaces.py.
#include "tune/search_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/statistics.hpp"

namespace warpgauge::detail {
namespace {

/// The correlation of two points that differ on one axis of weight 1. It falls from the first
/// figure, for values close together, towards the second. That one is well above 0 because the
/// order of an axis's values often means little.
constexpr double kNearCorrelation = 0.85;
constexpr double kFarCorrelation = 0.34;
/// The length of that fall, as a share of the axis.
constexpr double kFallLength = 0.4;
/// The share of the scores' variance that is put down to noise.
constexpr float kNoise = 0.02F;
/// The factor by which a weight may change in one call.
constexpr double kWeightStep = 1.6;

/// What is believed of the scores of a list of points. At first each is 0 ± 1.
class Beliefs {
 public:
  Beliefs(const std::vector<Point>& points, const std::vector<std::size_t>& sizes,
          const std::vector<double>& weights)
      : guesses_(points.size(), 0), variances_(points.size(), 1) {
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      if (sizes[index] == 1) continue;
      Axis& axis = axes_.emplace_back();
      for (const Point& point : points) axis.values.push_back(static_cast<int>(point[index]));
      axis.correlation_at.assign(sizes[index], 1);
      const double length = kFallLength * static_cast<double>(sizes[index]);
      for (std::size_t distance = 1; distance < sizes[index]; ++distance) {
        const double nearness = std::exp(-static_cast<double>(distance) / length);
        axis.correlation_at[distance] = static_cast<float>(std::pow(
            kFarCorrelation + (kNearCorrelation - kFarCorrelation) * nearness, weights[index]));
      }
    }
  }

  /// Takes in the scores of the first points, after which only later points can be asked about.
  void observe_first(const std::vector<float>& scores) {
    for (std::size_t point = 0; point < scores.size(); ++point) {
      const double error = scores[point] - guesses_[point];
      const double variance = variances_[point] + kNoise;
      squared_errors_ += error * error / variance;
      log_variances_ += std::log(variance);
      observe(point, scores[point], point);
    }
  }

  /// Updates the points from `first` on. This is one step of a Cholesky factorisation.
  void observe(std::size_t point, float score, std::size_t first) {
    const std::size_t count = guesses_.size();
    std::vector<float> column(count, 1);
    for (const Axis& axis : axes_) {
      const int value = axis.values[point];
      for (std::size_t i = first; i < count; ++i) {
        column[i] *= axis.correlation_at[std::abs(axis.values[i] - value)];
      }
    }
    for (const std::vector<float>& earlier : columns_) {
      const float shared = earlier[point];
      for (std::size_t i = first; i < count; ++i) column[i] -= shared * earlier[i];
    }
    const float deviation = std::sqrt(variances_[point] + kNoise);
    const float surprise = (score - guesses_[point]) / deviation;
    for (std::size_t i = first; i < count; ++i) {
      column[i] /= deviation;
      guesses_[i] += column[i] * surprise;
      variances_[i] -= column[i] * column[i];
    }
    columns_.push_back(std::move(column));
  }

  [[nodiscard]] float guess(std::size_t point) const { return guesses_[point]; }
  [[nodiscard]] double deviation(std::size_t point) const {
    return std::sqrt(std::max(variances_[point], 0.0F));
  }

  // Both are to be read right after observe_first.

  /// The factor by which the guesses were further off than their deviations said.
  [[nodiscard]] double error_scale() const {
    return std::sqrt(squared_errors_ / static_cast<double>(columns_.size()));
  }
  /// How badly the weights explain the scores: -2 log likelihood, up to a constant.
  [[nodiscard]] double misfit() const {
    return 2 * static_cast<double>(columns_.size()) * std::log(error_scale()) + log_variances_;
  }

 private:
  struct Axis {
    /// Each point's value.
    std::vector<int> values;
    /// By the distance between two values.
    std::vector<float> correlation_at;
  };

  std::vector<Axis> axes_;
  std::vector<float> guesses_;
  std::vector<float> variances_;
  /// For each observation, how far it moves each guess.
  std::vector<std::vector<float>> columns_;
  double squared_errors_ = 0;
  double log_variances_ = 0;
};

/// With a mean of 0 and a standard deviation of 1.
std::vector<float> standardised_scores(const std::vector<Observation>& observations) {
  std::vector<double> raw;
  raw.reserve(observations.size());
  for (const Observation& each : observations) raw.push_back(each.score);
  const double centre = mean(raw);
  const double spread = standard_deviation(raw);
  std::vector<float> scores;
  scores.reserve(raw.size());
  for (const double score : raw) scores.push_back(static_cast<float>((score - centre) / spread));
  return scores;
}

}  // namespace

SearchModel::SearchModel(std::vector<std::size_t> sizes)
    : sizes_(std::move(sizes)), weights_(sizes_.size(), 1) {}

void SearchModel::learn_weights(const std::vector<Point>& points,
                                const std::vector<float>& scores) {
  const auto misfit = [&] {
    Beliefs beliefs(points, sizes_, weights_);
    beliefs.observe_first(scores);
    // A weight should leave 1 only on evidence.
    double penalty = 0;
    for (const double weight : weights_) penalty += std::log(weight) * std::log(weight);
    return beliefs.misfit() + penalty;
  };
  double least = misfit();
  for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
    if (sizes_[axis] == 1) continue;
    const double before = weights_[axis];
    for (const double step : {kWeightStep, 1 / kWeightStep}) {
      weights_[axis] = before * step;
      if (const double now = misfit(); now < least) {
        least = now;
        break;
      }
      weights_[axis] = before;
    }
  }
}

std::vector<Point> SearchModel::pick(const std::vector<Observation>& observations,
                                     const std::vector<Point>& candidates,
                                     const std::vector<double>& boldness) {
  std::vector<Point> points;
  points.reserve(observations.size() + candidates.size());
  for (const Observation& each : observations) points.push_back(each.point);
  const std::vector<float> scores = standardised_scores(observations);
  learn_weights(points, scores);

  points.insert(points.end(), candidates.begin(), candidates.end());
  Beliefs beliefs(points, sizes_, weights_);
  beliefs.observe_first(scores);
  const double error_scale = beliefs.error_scale();

  std::vector<std::size_t> left(candidates.size());
  std::iota(left.begin(), left.end(), observations.size());
  std::vector<Point> picks;
  for (const double deviations : boldness) {
    if (left.empty()) break;
    const auto hope = [&](std::size_t point) {
      return beliefs.guess(point) - deviations * error_scale * beliefs.deviation(point);
    };
    const auto best = std::min_element(
        left.begin(), left.end(), [&](std::size_t a, std::size_t b) { return hope(a) < hope(b); });
    picks.push_back(points[*best]);
    // Pretending that the guess came true keeps the later picks from asking the same question.
    beliefs.observe(*best, beliefs.guess(*best), observations.size());
    left.erase(best);
  }
  return picks;
}

}  // namespace warpgauge::detail
