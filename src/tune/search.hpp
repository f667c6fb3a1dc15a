// Finds a fast point of a discrete space in few measurements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace warpgauge::detail {

/// For each axis, the index of a value.
using Point = std::vector<std::size_t>;

struct SearchSpace {
  /// The number of values of each axis. Adjacent values are taken to be more alike than others.
  std::vector<std::size_t> sizes;
  /// Called often, and must always answer alike. Empty allows every point.
  std::function<bool(const Point&)> allowed;
  /// Asked for first, if allowed. Empty for none.
  Point start;
};

/// How many points the tuner asks for at once. They compile in parallel. It is fixed, so that the
/// number of cores does not change the search.
inline constexpr std::size_t kSearchBatch = 16;

/// A search that the caller drives. The same seed and calls give the same points.
class Search {
 public:
  /// Throws std::invalid_argument for a start outside the space.
  Search(SearchSpace space, std::uint64_t seed);
  ~Search();

  /// Up to `count` allowed points that were neither asked for nor told before; none once the space
  /// is exhausted. A space too large to list counts as exhausted when a million random draws and
  /// the neighbours of the measured points yield nothing new.
  std::vector<Point> ask(std::size_t count);

  /// `time` is positive, in any one unit; empty for a failure. The point need not have been asked
  /// for, and telling it again replaces its time. Throws std::invalid_argument for a point outside
  /// the space.
  void tell(const Point& point, std::optional<double> time);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace warpgauge::detail
