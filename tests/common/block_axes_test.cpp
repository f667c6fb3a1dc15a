#include "common/block_axes.hpp"

#include <gtest/gtest.h>

namespace warpgauge::detail {
namespace {

TEST(BlockAxes, AShapeIsInXyzOrderAndOutranksTheWholeSize) {
  EXPECT_EQ(block_axes({{"block", 1}, {"block_z", 1}, {"block_x", 1}}),
            (BlockAxes{"block_x", "", "block_z"}));
  EXPECT_EQ(block_axes({{"tile", 1}, {"block", 1}}), BlockAxes{"block"});
}

TEST(BlockAxes, UsualNamesCountOnlyWithoutTheHarnessesOwn) {
  for (const char* name : {"BLOCK_SIZE", "blockDim.x", "threads_per_block", "TPB", "ThreadBlock"}) {
    EXPECT_EQ(block_axes({{"items", 1}, {name, 1}}), BlockAxes{name});
    EXPECT_EQ(block_axes({{name, 1}, {"block", 1}}), BlockAxes{"block"});
    EXPECT_EQ(launch_block_axes({{name, 1}}), BlockAxes{});
  }
  EXPECT_EQ(block_axes({{"blocks", 1}, {"block_m", 1}, {"threads", 1}}), BlockAxes{});
}

}  // namespace
}  // namespace warpgauge::detail
