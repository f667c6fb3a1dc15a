// After some random points, each batch is picked by a model of the times so far, from some hundred
// candidates. Most candidates are a small step from one of the fastest points. The others are
// random, to find other valleys. The space is never listed, so it may be of any size.
//
// The constants were chosen on the development half of benchmarks/performance/search_spaces.py.
#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <stdexcept>
#include <utility>

#include "tune/search_model.hpp"

namespace warpgauge::detail {
namespace {

/// Random points tried before the model is asked.
constexpr std::size_t kOpeningPoints = 16;
constexpr std::size_t kCandidates = 512;
/// Draws are repeated where they land on a point that is tried or not allowed.
constexpr std::size_t kCandidateDraws = 16 * kCandidates;
constexpr double kRandomShare = 0.3;
/// Each pick's boldness is drawn from 0 to this, so that a batch both refines and explores.
constexpr double kMostBoldness = 3;
/// The model sees no more points than this, which bounds the time that a batch takes.
constexpr std::size_t kMostObservations = 256;
/// The chance of stepping from the next best point instead, and so on down the ranking.
constexpr double kNextBestChance = 0.8;
/// The chance of changing one more axis in the same step.
constexpr double kFurtherAxisChance = 0.5;
/// The share of steps that move one axis up and another down. Only these can follow the edge of a
/// limit on a product, such as threads per block.
constexpr double kTradeShare = 0.25;
/// Draws of one kind before another is tried.
constexpr std::size_t kDraws = 256;
/// A space of up to this many points is walked in full; a larger one gets this many last draws.
constexpr std::size_t kMostPointsVisited = 1'000'000;

/// Empty beyond kMostPointsVisited.
std::optional<std::size_t> count_points(const std::vector<std::size_t>& sizes) {
  if (std::count(sizes.begin(), sizes.end(), 0) > 0) return 0;
  std::size_t count = 1;
  for (const std::size_t size : sizes) {
    if (size > kMostPointsVisited / count) return std::nullopt;
    count *= size;
  }
  return count;
}

}  // namespace

class Search::State {
 public:
  State(SearchSpace space, std::uint64_t seed)
      : space_(std::move(space)),
        model_(space_.sizes),
        random_(seed),
        point_count_(count_points(space_.sizes)) {
    if (!space_.start.empty()) require_inside(space_.start);
    for (std::size_t axis = 0; axis < space_.sizes.size(); ++axis) {
      if (space_.sizes[axis] > 1) free_axes_.push_back(axis);
    }
  }

  std::vector<Point> ask(std::size_t count) {
    std::vector<Point> points;
    if (point_count_ == 0 || count == 0) return points;
    const auto take = [&](Point point) {
      tried_.insert(point);
      points.push_back(std::move(point));
    };
    if (!space_.start.empty() && is_new(space_.start)) take(space_.start);
    for (Point& point : picked_by_model(count - points.size())) take(std::move(point));
    while (points.size() < count) {
      std::optional<Point> point = any_new_point();
      if (!point) break;
      take(std::move(*point));
    }
    return points;
  }

  void tell(const Point& point, std::optional<double> time) {
    require_inside(point);
    tried_.insert(point);
    failed_.erase(point);
    const auto earlier = std::find_if(ranking_.begin(), ranking_.end(),
                                      [&](const Measured& each) { return each.second == point; });
    if (earlier != ranking_.end()) ranking_.erase(earlier);
    if (!time || !std::isfinite(*time)) {
      failed_.insert(point);
      return;
    }
    const Measured measured{*time, point};
    ranking_.insert(std::upper_bound(ranking_.begin(), ranking_.end(), measured), measured);
  }

 private:
  using Measured = std::pair<double, Point>;

  /// Fewer than `count` while too little is known, and where candidates are scarce.
  std::vector<Point> picked_by_model(std::size_t count) {
    if (ranking_.empty() || ranking_.size() + failed_.size() < kOpeningPoints) return {};
    std::set<Point> candidates;
    for (std::size_t i = 0; i < kCandidateDraws && candidates.size() < kCandidates; ++i) {
      Point point = chance(kRandomShare) ? random_point() : step_from(origin());
      if (is_new(point)) candidates.insert(std::move(point));
    }
    std::vector<double> boldness(std::min(count, candidates.size()));
    if (boldness.empty()) return {};
    for (double& each : boldness) each = kMostBoldness * fraction();
    return model_.pick(observations(), {candidates.begin(), candidates.end()}, boldness);
  }

  /// Scores are ranks, which a few very slow points cannot distort. Their square root spreads out
  /// the fast ones. Failures share the last rank.
  std::vector<Observation> observations() {
    std::vector<Observation> all;
    all.reserve(ranking_.size() + failed_.size());
    const auto score = [](std::size_t rank) { return std::sqrt(static_cast<double>(rank) + 0.5); };
    for (const auto& [time, point] : ranking_) all.push_back({point, score(all.size())});
    for (const Point& point : failed_) all.push_back({point, score(ranking_.size())});
    if (all.size() <= kMostObservations) return all;
    // The fastest fill half of the places, and a random sample of the others the rest.
    for (std::size_t place = kMostObservations / 2; place < kMostObservations; ++place) {
      std::swap(all[place], all[place + below(all.size() - place)]);
    }
    all.resize(kMostObservations);
    return all;
  }

  /// A random one if possible. Under tight restrictions, it tries ever more thorough ways.
  std::optional<Point> any_new_point() {
    const auto at_random = [&] { return random_point(); };
    const auto by_step = [&] { return step_from(origin()); };
    std::optional<Point> point = first_new(kDraws, at_random);
    if (!point && !tried_.empty() && !free_axes_.empty()) point = first_new(kDraws, by_step);
    if (point) return point;
    if (point_count_) return first_unvisited();
    point = first_untried_neighbour();
    return point ? point : first_new(kMostPointsVisited, at_random);
  }

  /// Until something has been measured, any allowed point is a better guide than none.
  const Point& origin() {
    if (ranking_.empty()) return *std::next(tried_.begin(), below(tried_.size()));
    std::size_t rank = 0;
    while (rank + 1 < ranking_.size() && chance(kNextBestChance)) ++rank;
    return ranking_[rank].second;
  }

  Point step_from(Point point) {
    if (chance(kTradeShare)) {
      const std::size_t up = any_axis(), down = any_axis();
      if (point[up] + 1 < space_.sizes[up] && point[down] > 0) {
        ++point[up];
        --point[down];
      }
      return point;
    }
    do {
      const std::size_t axis = any_axis();
      point[axis] = other_value(point[axis], space_.sizes[axis]);
    } while (chance(kFurtherAxisChance));
    return point;
  }

  /// Half the time any value, for axes without order. Otherwise a distance whose logarithm is
  /// uniform, which suits slopes of every length.
  std::size_t other_value(std::size_t value, std::size_t size) {
    if (chance(0.5)) return (value + 1 + below(size - 1)) % size;
    const auto distance = static_cast<std::size_t>(std::pow(static_cast<double>(size), fraction()));
    const bool up = value == 0 || (value + 1 < size && chance(0.5));
    return up ? value + std::min(distance, size - 1 - value) : value - std::min(distance, value);
  }

  std::size_t any_axis() { return free_axes_[below(free_axes_.size())]; }

  Point random_point() {
    Point point = space_.sizes;
    for (std::size_t& value : point) value = below(value);
    return point;
  }

  template <typename Draw>
  std::optional<Point> first_new(std::size_t draws, const Draw& draw) {
    for (std::size_t i = 0; i < draws; ++i) {
      if (Point point = draw(); is_new(point)) return point;
    }
    return std::nullopt;
  }

  /// Resumes a walk over every point. Its stride, a prime beyond their number, scatters them.
  std::optional<Point> first_unvisited() {
    constexpr std::uint64_t kStride = 2'654'435'761;
    while (visited_ < *point_count_) {
      std::uint64_t index = visited_++ * kStride % *point_count_;
      Point point = space_.sizes;
      for (std::size_t& value : point) {
        const std::size_t size = value;
        value = index % size;
        index /= size;
      }
      if (is_new(point)) return point;
    }
    return std::nullopt;
  }

  std::optional<Point> first_untried_neighbour() {
    for (const auto& [time, origin] : ranking_) {
      if (surrounded_.count(origin) > 0) continue;
      for (const std::size_t axis : free_axes_) {
        Point point = origin;
        for (point[axis] = 0; point[axis] < space_.sizes[axis]; ++point[axis]) {
          if (is_new(point)) return point;
        }
      }
      surrounded_.insert(origin);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_new(const Point& point) const {
    return tried_.count(point) == 0 && (!space_.allowed || space_.allowed(point));
  }

  void require_inside(const Point& point) const {
    if (!std::equal(point.begin(), point.end(), space_.sizes.begin(), space_.sizes.end(),
                    std::less<>())) {
      throw std::invalid_argument("the point is outside the search space");
    }
  }

  // The standard's distributions differ between libraries, and a seed must not.
  std::size_t below(std::size_t limit) { return random_() % limit; }
  double fraction() { return std::ldexp(static_cast<double>(random_() >> 11), -53); }
  bool chance(double probability) { return fraction() < probability; }

  SearchSpace space_;
  SearchModel model_;
  std::mt19937_64 random_;
  std::optional<std::size_t> point_count_;
  std::vector<std::size_t> free_axes_;
  std::set<Point> tried_;
  std::set<Point> failed_;
  /// Fastest first, without failures.
  std::vector<Measured> ranking_;
  /// Points with no untried neighbour.
  std::set<Point> surrounded_;
  std::uint64_t visited_ = 0;
};

Search::Search(SearchSpace space, std::uint64_t seed)
    : state_(std::make_unique<State>(std::move(space), seed)) {}

Search::~Search() = default;

std::vector<Point> Search::ask(std::size_t count) {
  return state_->ask(count);
}

void Search::tell(const Point& point, std::optional<double> time) {
  state_->tell(point, time);
}

}  // namespace warpgauge::detail
