#include <gtest/gtest.h>

#include <random>

#include <warpgauge/occupancy.hpp>

#include "common/hopper.hpp"

namespace warpgauge {
namespace {

void expect_occupancy(const Occupancy& found, int blocks, double fraction, const char* limit) {
  EXPECT_EQ(found.blocks_per_multiprocessor, blocks);
  EXPECT_DOUBLE_EQ(found.fraction, fraction);
  EXPECT_STREQ(to_string(found.limit), limit);
}

TEST(Occupancy, NamesTheLimitingResource) {
  expect_occupancy(occupancy_at(kernel_with(16), hopper(), 256), 8, 1, "warps");
  expect_occupancy(occupancy_at(kernel_with(16), hopper(), 32), 32, 0.5, "blocks");
  expect_occupancy(occupancy_at(kernel_with(128), hopper(), 256), 2, 0.25, "registers");
  expect_occupancy(occupancy_at(kernel_with(16), hopper(), 128, 40'000), 5, 0.3125,
                   "shared_memory");
  expect_occupancy(occupancy_at(kernel_with(16), hopper(), 2048), 0, 0, "warps");
}

TEST(Occupancy, LargeSharedMemoryNeedsTheOptIn) {
  cudaFuncAttributes kernel = kernel_with(16);
  EXPECT_EQ(block_size_with_maximum_potential_occupancy(kernel, hopper(), 65'536), 0);
  kernel.maxDynamicSharedSizeBytes = 65'536;
  EXPECT_EQ(block_size_with_maximum_potential_occupancy(kernel, hopper(), 65'536), 1024);
}

TEST(Occupancy, TheHeuristicsBlockIsNeverBeaten) {
  EXPECT_EQ(block_size_with_maximum_potential_occupancy(kernel_with(16), hopper()), 1024);
  EXPECT_EQ(block_size_with_maximum_potential_occupancy(kernel_with(96), hopper()), 640);
  std::mt19937 random(7);
  for (int trial = 0; trial < 200; ++trial) {
    const cudaFuncAttributes kernel = kernel_with(1 + static_cast<int>(random() % 255));
    const auto shared = [bytes = random() % 400](std::size_t block) { return bytes * block; };
    const auto fraction = [&](std::size_t block) {
      return occupancy_at(kernel, hopper(), block, shared(block)).fraction;
    };
    const double picked =
        fraction(block_size_with_maximum_potential_occupancy(kernel, hopper(), shared));
    for (std::size_t block = 32; block <= 1024; block += 32) ASSERT_GE(picked, fraction(block));
  }
}

TEST(Occupancy, IsEstimatedFromTheLimitsOfAGpuNewerThanTheToolkit) {
  EXPECT_FALSE(occupancy_is_estimated(hopper()));
  cudaDeviceProp future = hopper();
  future.maxThreadsPerMultiProcessor = 1536;
  future.maxBlocksPerMultiProcessor = 24;
  future.sharedMemPerMultiprocessor = 400 << 10;
  // A new family, and a new member of a family that recent toolkits know.
  for (const auto& [major, minor] : {std::pair(99, 0), std::pair(12, 9)}) {
    future.major = major;
    future.minor = minor;
    EXPECT_TRUE(occupancy_is_estimated(future));
    expect_occupancy(occupancy_at(kernel_with(16), future, 256), 6, 1, "warps");
    expect_occupancy(occupancy_at(kernel_with(16), future, 32), 24, 0.5, "blocks");
    EXPECT_EQ(block_size_with_maximum_potential_occupancy(kernel_with(16), future), 768);
  }
}

TEST(Occupancy, RefusesAnEmptyDevice) {
  EXPECT_THROW(occupancy_at(kernel_with(16), {}, 32), std::invalid_argument);
  EXPECT_THROW(block_size_with_maximum_potential_occupancy(kernel_with(16), {}),
               std::invalid_argument);
}

TEST(Occupancy, TheGridCoversEveryItemWithNoBlockToSpare) {
  std::mt19937_64 random(8);
  for (int trial = 0; trial < 1000; ++trial) {
    const std::size_t n = 1 + (random() >> (29 + random() % 35));
    const std::size_t block = 32 + random() % 993;
    const std::size_t items = 1 + random() % 16;
    const std::size_t grid = grid_size_covering(n, block, items);
    ASSERT_GE(grid * block * items, n);
    ASSERT_LT((grid - 1) * block * items, n);
  }
  EXPECT_EQ(grid_size_covering(0, 256), 0);
  EXPECT_THROW(grid_size_covering(1, 0), std::invalid_argument);
  EXPECT_THROW(grid_size_covering(SIZE_MAX, 1024), std::out_of_range);
}

}  // namespace
}  // namespace warpgauge
