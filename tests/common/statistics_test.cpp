#include "common/statistics.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace warpgauge::detail {
namespace {

TEST(Statistics, KnownValues) {
  EXPECT_DOUBLE_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_DOUBLE_EQ(huber_mean({100, 1, 2, 3, 4, 5, 6, -100}, 0), 3.5);
  EXPECT_DOUBLE_EQ(huber_mean({2, 2, 2, 2, 2, 2, 2, 3}, 0), 2);
  EXPECT_DOUBLE_EQ(huber_mean({2, 2, 2, 2, 2, 2, 2, 3}, 1.5), 2.125);
  EXPECT_DOUBLE_EQ(standard_deviation({1, 3, 5}), 2);
  EXPECT_DOUBLE_EQ(standard_error({7}), 0);
  EXPECT_DOUBLE_EQ(robust_spread({1, 2, 3, 4, 5}), 2 / 1.349);
}

TEST(Statistics, CentresFollowShiftsAndIgnoreOrderAndAnOutlier) {
  std::mt19937 random(4);
  for (std::size_t size = 3; size < 100; ++size) {
    std::vector<double> values(size);
    for (double& value : values) value = std::normal_distribution<double>(50, 1)(random);
    std::vector<double> changed = values;
    std::shuffle(changed.begin(), changed.end(), random);
    for (double& value : changed) value += 10;
    ASSERT_NEAR(standard_deviation(changed), standard_deviation(values), 1e-9);
    ASSERT_NEAR(robust_spread(changed), robust_spread(values), 1e-9);
    *std::max_element(changed.begin(), changed.end()) = 1e9;
    ASSERT_NEAR(huber_mean(changed, 0), huber_mean(values, 0) + 10, 1e-9);
    ASSERT_NEAR(median(changed), median(values) + 10, 1e-9);
  }
}

}  // namespace
}  // namespace warpgauge::detail
