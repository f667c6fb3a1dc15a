#include "measure/clock_watch.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace warpgauge::detail {
namespace {

constexpr double kStep = 0.003;

/// The made-up seconds that warming up takes, given the clock as a function of them.
double warm_up(ClockWatch& watch, const std::function<double(double)>& mhz_at, double floor = 0) {
  double now = 0;
  watch.warm_up([&] { return ClockSample{mhz_at(now += kStep), kStep}; }, floor);
  return now;
}

TEST(ClockWatch, WaitsOutAnIdlePlateauAndARamp) {
  ClockWatch watch(2000);
  const auto ramp = [](double t) { return std::clamp(20'000 * (t - 0.05), 345.0, 2000.0); };
  EXPECT_NEAR(warm_up(watch, ramp), 0.15, 3 * kStep);
  EXPECT_FALSE(watch.throttled(1990));
  EXPECT_TRUE(watch.throttled(1800));
}

TEST(ClockWatch, LearnsALockedClock) {
  ClockWatch watch(2000);
  const auto locked = [](double /*t*/) { return 1200; };
  EXPECT_GT(warm_up(watch, locked), 0.1);
  EXPECT_LT(warm_up(watch, locked), 0.01);
  EXPECT_GE(warm_up(watch, locked, 3), 3);
  EXPECT_FALSE(watch.throttled(1200));
}

TEST(ClockWatch, GivesUpOnAClockThatNeverSettles) {
  ClockWatch watch(2000);
  bool high = false;
  EXPECT_LT(warm_up(watch, [&](double /*t*/) { return (high = !high) ? 2000 : 1500; }), 2);
}

TEST(ClockWatch, OneGapIsNotContention) {
  ClockWatch watch(2000);
  int calls = 0;
  EXPECT_FALSE(watch.warm_up([&] { return ClockSample{2000, kStep, ++calls == 2}; }));
  EXPECT_TRUE(watch.warm_up([] { return ClockSample{2000, kStep, true}; }));
}

}  // namespace
}  // namespace warpgauge::detail
