#include <warpgauge/gpu_error.hpp>
#include <warpgauge/launch/wisdom.hpp>

#include <gtest/gtest.h>

#include "wisdom_directory.hpp"

namespace {

__global__ void __launch_bounds__(256) bounded(float* value) {
  *value = 1;
}
__global__ void unbounded(float* value) {
  *value = 2;
}

TEST(TunedBlock, FollowsTheDeviceTheSizeAndTheKernel) {
  cudaDeviceProp device{};
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) {
    EXPECT_THROW(warpgauge::tuned_block(bounded, "scale", {}), warpgauge::CudaError);
    GTEST_SKIP() << "no GPU";
  }
  const WisdomDirectory directory;
  directory.write(header() + record("32", "1000", "Another") + record("512", "1000", device.name) +
                  record("128", "1000000", device.name));
  setenv("WARPGAUGE_WISDOM", directory.path.c_str(), 1);

  for (int repeat = 0; repeat < 2; ++repeat) {
    EXPECT_EQ(warpgauge::tuned_block(unbounded, "scale", {{"n", 2000}}).threads, 512U);
    EXPECT_EQ(warpgauge::tuned_block(unbounded, "scale", {{"n", 500000}}).threads, 128U);
    EXPECT_EQ(warpgauge::tuned_block(bounded, "scale", {{"n", 2000}}).threads, 128U);
    EXPECT_EQ(warpgauge::tuned_block(bounded, "untuned", {{"n", 2000}}, 64).threads, 64U);
    EXPECT_EQ(warpgauge::tuned_block(bounded, "untuned", {{"n", 2000}}).threads, 256U);
  }
  EXPECT_EQ(warpgauge::tuned_configuration("scale", {{"n", 1000}}).line, 3U);
}

}  // namespace
