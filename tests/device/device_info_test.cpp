#include "device/device_info.hpp"

#include <gtest/gtest.h>

namespace warpgauge::detail {
namespace {

TEST(PeakBandwidth, IsKnownOnlyForAGpuWithItsOwnMemory) {
  cudaDeviceProp device{};
  device.memoryBusWidth = 5120;
  EXPECT_NEAR(peak_bandwidth(device, 2'619'000), 3.35e12, 0.01e12);  // an H100
  device.integrated = 1;
  EXPECT_EQ(peak_bandwidth(device, 2'619'000), 0);
}

}  // namespace
}  // namespace warpgauge::detail
