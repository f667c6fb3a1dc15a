#include "measure/wipe_watch.hpp"

#include <gtest/gtest.h>

namespace warpgauge::detail {
namespace {

constexpr double kStep = 0.001;

/// The made-up seconds of a wait, given the probe's reading as a function of them.
double wait(WipeWatch& watch, const std::function<double(double)>& read_us_at) {
  double now = 0;
  watch.wait([&] { return MemoryProbe{read_us_at(now += kStep), kStep}; });
  return now;
}

double wait_at(WipeWatch& watch, double read_us) {
  return wait(watch, [=](double /*t*/) { return read_us; });
}

TEST(WipeWatch, IdleMemoryTakesOneProbe) {
  WipeWatch watch;
  for (const double read_us : {70.0, 72.0, 69.0}) EXPECT_EQ(wait_at(watch, read_us), kStep);
}

TEST(WipeWatch, WaitsOutAWipeEvenIfTheFirstProbeWasSlow) {
  WipeWatch watch;
  wait_at(watch, 200);
  wait_at(watch, 70);
  EXPECT_NEAR(wait(watch, [](double t) { return t < 0.08 ? 82 : 70; }), 0.08, 2 * kStep);
}

TEST(WipeWatch, GivesUpOnlyOnceOnMemoryWithTwoPaces) {
  WipeWatch watch;
  wait_at(watch, 70);
  EXPECT_NEAR(wait_at(watch, 80), 0.5, 2 * kStep);
  for (const double read_us : {70.0, 80.0, 81.0}) EXPECT_EQ(wait_at(watch, read_us), kStep);
  EXPECT_NEAR(wait(watch, [](double t) { return t < 0.08 ? 95 : 80; }), 0.08, 2 * kStep);
}

}  // namespace
}  // namespace warpgauge::detail
