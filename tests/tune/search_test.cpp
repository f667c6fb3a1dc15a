#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "search_driver.hpp"

namespace warpgauge::detail {
namespace {

std::size_t sum(const Point& point) {
  return std::accumulate(point.begin(), point.end(), std::size_t{0});
}

/// From 0 to 1, unrelated between points.
double scatter(const Point& point) {
  std::seed_seq seed(point.begin(), point.end());
  std::uint32_t bits = 0;
  seed.generate(&bits, &bits + 1);
  return std::ldexp(bits, -32);
}

/// Of 5 seeds, how many come within 2% of a time of 1.
int successes(const SearchSpace& space, const TimeOf& time_of, std::size_t budget) {
  int count = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    count += best_found(space, time_of, seed, budget) <= 1.02 ? 1 : 0;
  }
  return count;
}

TEST(Search, AsksForEveryAllowedPointOnceAndEnds) {
  std::mt19937 random(1);
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const std::size_t rows = 1 + random() % 6, columns = 1 + random() % 6, modulus = 1 + seed % 4;
    const auto allowed = [&](const Point& point) { return sum(point) % modulus == 0; };
    std::set<Point> left;
    for (std::size_t i = 0; i < rows * columns; ++i) {
      if (const Point point{i / columns, 0, i % columns}; allowed(point)) left.insert(point);
    }
    Search search({{rows, 1, columns}, allowed, {rows - 1, 0, 0}}, seed);
    search.tell({0, 0, 0}, 1.0);
    left.erase({0, 0, 0});
    while (!left.empty()) {
      const std::size_t count = 1 + random() % 8, expected = std::min(count, left.size());
      const std::vector<Point> points = search.ask(count);
      ASSERT_EQ(points.size(), expected);
      for (const Point& point : points) {
        ASSERT_EQ(left.erase(point), 1U);
        if (random() % 4 == 0) continue;
        search.tell(point, random() % 3 == 0 ? std::nullopt : std::optional(1 + scatter(point)));
      }
    }
    EXPECT_TRUE(search.ask(8).empty());
  }
}

TEST(Search, StartsAtTheStartAndFollowsItsSeed) {
  const SearchSpace space{{50, 50}, {}, {3, 4}};
  EXPECT_EQ(Search(space, 1).ask(9).front(), (Point{3, 4}));
  EXPECT_EQ(Search(space, 1).ask(9), Search(space, 1).ask(9));
  EXPECT_NE(Search(space, 1).ask(9), Search(space, 2).ask(9));
}

TEST(Search, GoesOnAmongEqualTimesAndFailuresBeyondWhatTheModelHolds) {
  for (const std::size_t one_success_in : {1, 1000}) {
    Search search({{20, 20}, {}, {}}, 0);
    std::set<Point> seen;
    for (auto points = search.ask(50); !points.empty(); points = search.ask(50)) {
      for (const Point& point : points) {
        search.tell(point, seen.size() % one_success_in == 0 ? std::optional(1.0) : std::nullopt);
        ASSERT_TRUE(seen.insert(point).second);
      }
    }
    EXPECT_EQ(seen.size(), 400U);
  }
}

TEST(Search, HandlesDegenerateSpacesAndRefusesForeignPoints) {
  EXPECT_EQ(Search({}, 0).ask(4), std::vector<Point>{Point{}});
  EXPECT_TRUE(Search({{3, 0}, {}, {}}, 0).ask(4).empty());
  EXPECT_THROW(Search({{3}, {}, {3}}, 0), std::invalid_argument);
  EXPECT_THROW(Search({{3}, {}, {}}, 0).tell({0, 0}, 1.0), std::invalid_argument);
}

TEST(Search, ResumesNearTheBestPointThatItIsTold) {
  Search search({{1000, 1000}, {}, {}}, 0);
  for (std::size_t i = 0; i < 30; ++i) search.tell({i * 30, i * 30}, 100.0 - i);
  search.tell({7, 501}, 500.0);
  search.tell({7, 501}, 1.0);
  const std::vector<Point> points = search.ask(32);
  const auto in_line = [](const Point& point) { return point[0] == 7 || point[1] == 501; };
  EXPECT_GE(std::count_if(points.begin(), points.end(), in_line), 6);
}

TEST(Search, SpreadsFromTheStartWhereRandomDrawsFindNothing) {
  const auto allowed = [](const Point& point) { return sum(point) <= 6; };
  Search search({Point(30, 10), allowed, Point(30, 0)}, 0);
  const std::vector<Point> points = search.ask(16);
  EXPECT_EQ(points.size(), 16U);
  EXPECT_TRUE(std::all_of(points.begin(), points.end(), allowed));
}

TEST(Search, DescendsANoisyBowlOfAHundredMillionPoints) {
  const TimeOf bowl = [](const Point& point) {
    double time = 1 + 0.005 * scatter(point);
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      time += 0.01 * std::pow(static_cast<double>(point[axis]) - static_cast<double>(axis), 2);
    }
    return time;
  };
  EXPECT_GE(successes({Point(8, 10), {}, {}}, bowl, 300), 4);
}

TEST(Search, FindsTheBestOfUnorderedValuesAmongFailures) {
  const Point best{5, 0, 3, 7, 2};
  const TimeOf time_of = [&](const Point& point) -> std::optional<double> {
    if (point != best && scatter(point) < 0.2) return std::nullopt;
    double time = 1;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      if (point[axis] != best[axis]) time *= 1.05 + 0.5 * scatter({axis, point[axis]});
    }
    return time;
  };
  EXPECT_GE(successes({Point(5, 8), {}, {}}, time_of, 200), 4);
}

TEST(Search, FollowsARestrictionThatCouplesTwoAxes) {
  // Exponents of a tile's sides: larger tiles are faster up to a limit, and square ones most.
  const auto fits = [](const Point& point) { return point[0] + point[1] <= 10; };
  const TimeOf time_of = [](const Point& point) {
    const double x = point[0], y = point[1];
    return 1 + 0.2 * (10 - x - y) + 0.03 * std::abs(x - y) + 0.05 * (point[2] + point[3]);
  };
  EXPECT_GE(successes({{11, 11, 8, 8}, fits, {}}, time_of, 100), 4);
}

}  // namespace
}  // namespace warpgauge::detail
