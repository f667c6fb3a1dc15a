#include "measure/sampling.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace warpgauge::detail {
namespace {

/// A made-up card whose wall clock advances by the work queued.
struct Model {
  double net_us = 10;
  /// Between rounds.
  double noise_us = 0;
  /// Held rounds larger than this expire.
  std::size_t queue_room = 1000;
  /// This call expires whatever its size.
  int hiccup = -1;
  Timer timer = Timer::events;
  double tick_us = 0.032;
  int calls = 0;
  double seconds = 0;
  std::mt19937 random{5};

  Timing sample(const SamplingLimits& limits = {}) {
    return take_samples([this](std::size_t samples, bool held) { return run(samples, held); },
                        limits, timer);
  }

  Round run(std::size_t samples, bool held) {
    Round round;
    round.hold_expired = held && (calls == hiccup || samples > queue_room);
    ++calls;
    round.tick_us = tick_us;
    round.control_us.assign(samples, 4);
    round.gross_us.assign(samples,
                          4 + net_us + noise_us * std::normal_distribution<double>()(random));
    round.wall_seconds = static_cast<double>(samples) * (net_us + 50) * 1e-6;
    seconds += round.wall_seconds;
    return round;
  }
};

TEST(Sampling, AQuietKernelStopsEarlyWithTheControlSubtracted) {
  Model model;
  const Timing timing = model.sample();
  EXPECT_DOUBLE_EQ(timing.net_us, 10);
  EXPECT_EQ(timing.rounds.size(), 6);
  EXPECT_EQ(timing.samples, 48);
  EXPECT_TRUE(timing.held);
}

TEST(Sampling, AnyKernelEndsNearTheCapWithAPositiveTime) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 200; ++trial) {
    Model model;
    model.net_us = std::pow(10, std::uniform_real_distribution<double>(-2, 6.5)(random));
    model.noise_us = 0.2 * model.net_us;
    const Timing timing = model.sample();
    ASSERT_GT(timing.net_us, 0);
    ASSERT_LE(model.seconds, 0.11 + model.net_us * 1e-6) << model.net_us;
  }
}

TEST(Sampling, ANoisyKernelGetsMoreRounds) {
  EXPECT_EQ((Model{10, 5}.sample().rounds.size()), 10);
}

TEST(Sampling, AHopelessKernelGetsOneRound) {
  EXPECT_EQ(Model{}.sample({0, 0, false, 9}).rounds.size(), 1);
  EXPECT_EQ(Model{}.sample({0, 0, false, 11}).rounds.size(), 6);
}

TEST(Sampling, ALongKernelRunsOnce) {
  Model model{2e6};
  EXPECT_EQ(model.sample().samples, 1);
  EXPECT_EQ(model.calls, 1);
}

TEST(Sampling, ANegativeDifferenceIsMarkedAndPositive) {
  const Timing timing = Model{-0.2}.sample();
  EXPECT_TRUE(timing.below_resolution);
  EXPECT_GT(timing.net_us, 0);
}

TEST(Sampling, FloorsOutrankTheCap) {
  Model timed;
  timed.sample({0.5, 0});
  EXPECT_GE(timed.seconds, 0.5);
  EXPECT_GE(Model{1e5}.sample({0, 7}).samples, 7);
  EXPECT_EQ(Model{}.sample({0, 0, true}).samples, 1);
}

TEST(Sampling, AFullQueueShrinksRoundsAndSynchronisingWorkDropsTheHold) {
  const Timing crowded = Model{10, 0, 5}.sample();
  EXPECT_TRUE(crowded.held);
  EXPECT_EQ(crowded.rounds.back().samples, 2);
  EXPECT_FALSE((Model{10, 0, 0}.sample().held));
}

TEST(Sampling, OneHiccupDoesNotChangeTheMethod) {
  for (const int call : {0, 1, 2}) {
    const Timing timing = Model{10, 0, 1000, call}.sample();
    EXPECT_TRUE(timing.held);
    for (const RoundSummary& round : timing.rounds) EXPECT_EQ(round.samples, 8);
  }
}

TEST(Sampling, TheGraphTimerTakesMoreAndSmallerRounds) {
  Model model;
  model.timer = Timer::graph;
  const Timing timing = model.sample();
  EXPECT_EQ(timing.timer, Timer::graph);
  EXPECT_EQ(timing.rounds.size(), 16);
  EXPECT_EQ(timing.samples, 64);
}

TEST(Sampling, ACoarseTimerGetsEveryRoundThatTheCapAllows) {
  Model model{10, 0.5};
  model.tick_us = 1.024;
  EXPECT_GT(model.sample().rounds.size(), 100);
}

}  // namespace
}  // namespace warpgauge::detail
