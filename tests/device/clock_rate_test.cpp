#include "device/clock_rate.hpp"

#include <gtest/gtest.h>

#include <random>

namespace warpgauge::detail {
namespace {

/// A host whose glimpses take 10 µs, or with `delayed_share` a time slice of 2 ms.
std::function<ClockGlimpse()> simulated(double mhz, double delayed_share, unsigned seed) {
  return [=, random = std::mt19937(seed), now = 0.0]() mutable {
    std::uniform_real_distribution<double> unit;
    const double earliest = now;
    now += unit(random) < delayed_share ? 2e-3 : 1e-5;
    const double read = earliest + unit(random) * (now - earliest);
    return ClockGlimpse{static_cast<std::uint64_t>(1e6 * mhz * (500 + read)), earliest, now};
  };
}

TEST(SteadyRate, IsExactForEveryKnownCardHoweverBusyItIs) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    for (const unsigned mhz : {25, 27, 100, 1000}) {
      for (const double delayed_share : {0.0, 0.5, 1.0}) {
        ASSERT_EQ(steady_rate_from(simulated(mhz, delayed_share, seed)), mhz) << "seed " << seed;
      }
    }
  }
}

TEST(SteadyRate, AClockThatStandsIsRefused) {
  EXPECT_THROW(steady_rate_from(simulated(0, 0, 1)), std::runtime_error);
}

}  // namespace
}  // namespace warpgauge::detail
