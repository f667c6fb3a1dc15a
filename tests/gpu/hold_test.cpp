#include <gtest/gtest.h>

#include "common/errors.hpp"
#include "device/clock_rate.hpp"
#include "device/device_info.hpp"
#include "device/platform.hpp"
#include "device/resources.hpp"
#include "device/timing_kernels.hpp"

namespace warpgauge::detail {
namespace {

class SteadyClock : public testing::Test {
 protected:
  void SetUp() override try { device = query_device(0); } catch (const NoGpuError&) {
    GTEST_SKIP() << "no GPU";
  }

  DeviceInfo device;
};

TEST_F(SteadyClock, AHoldThatNobodyReleasesEndsEvenWithAWrongRate) {
  const PinnedMemory memory = allocate_pinned(sizeof(HoldSignals));
  for (const std::uint64_t error : {1, 1'000'000}) {
    auto* signals = new (memory.get()) HoldSignals{};
    queue_hold(signals, error * steady_ticks_per_microsecond(), timed_stream());
    wait_for_device("the hold");
    EXPECT_EQ(std::uint32_t{signals->expired}, 1U);
  }
}

TEST_F(SteadyClock, TheMeasuredRateIsTheDocumentedOne) {
  if (device.architecture.rfind("sm_", 0) != 0) GTEST_SKIP() << "only NVIDIA documents one rate";
  EXPECT_EQ(measure_steady_rate(), 1000U);
}

}  // namespace
}  // namespace warpgauge::detail
