#include "common/launch_limits.hpp"

#include <gtest/gtest.h>

#include "common/hopper.hpp"

namespace warpgauge::detail {
namespace {

TEST(LaunchLimits, NameTheLimitThatIsPassed) {
  cudaFuncAttributes kernel = kernel_with(96);
  kernel.maxThreadsPerBlock = 640;
  kernel.sharedSizeBytes = 448;
  const auto obstacle = [&](const Shape& shape) {
    return launch_obstacle(shape, kernel, hopper());
  };
  EXPECT_EQ(obstacle(Shape(1, 640).shared(232'000)), "");
  EXPECT_EQ(obstacle(Shape(1, 640).shared(232'001)),
            "232449 bytes of shared memory per block, and this GPU allows 232448");
  EXPECT_EQ(obstacle({1, {64, 32}}), "2048 threads per block, and this GPU allows 1024");
  EXPECT_EQ(obstacle({1, 641}),
            "641 threads per block, and its 96 registers or its launch bounds allow 640");
  EXPECT_EQ(obstacle({1, {1, 1, 65}}), "the block is 65 in z, and this GPU allows 64");
  EXPECT_EQ(obstacle({{1, 65'536}, 1}), "the grid is 65536 in y, and this GPU allows 65535");
}

}  // namespace
}  // namespace warpgauge::detail
