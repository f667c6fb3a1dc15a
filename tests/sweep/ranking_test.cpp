#include "sweep/ranking.hpp"

#include <gtest/gtest.h>

namespace warpgauge::detail {
namespace {

TEST(Ranking, LeavesOutWhatHasNoTime) {
  EXPECT_FALSE(rank({{}, {}}));
  const Ranking ranking =
      rank({{{40}}, {{}, true}, {{10}}, {{15}, true}, {{12}, true}}).value_or(Ranking{});
  EXPECT_EQ(ranking.best, 2);
  EXPECT_EQ(ranking.worst, 0);
  EXPECT_DOUBLE_EQ(ranking.speedup, 4);
  EXPECT_EQ(ranking.heuristic, 4);
  EXPECT_NEAR(ranking.heuristic_cost, 0.2, 1e-12);
}

TEST(Ranking, OneStrayProcessDecidesNothingAndTwoAreTheKernelsOwn) {
  const Contender steady{{10.5, 10.5, 10.5, 10.5, 10.5}};
  EXPECT_EQ(rank({steady, {{10, 10, 30, 10, 10}}}).value_or(Ranking{}).best, 1);
  EXPECT_EQ(rank({{{10, 30, 30, 10, 10}}, steady}).value_or(Ranking{}).best, 1);
}

TEST(Ranking, ThePlateauIsWithinTwoPercentOrWithinNoise) {
  const Ranking ranking =
      rank({{{100, 100}}, {{101.9, 101.9}}, {{102.1, 102.1}}, {{101, 109}}}).value_or(Ranking{});
  EXPECT_EQ(ranking.plateau, (std::vector<std::size_t>{0, 1, 3}));
}

}  // namespace
}  // namespace warpgauge::detail
