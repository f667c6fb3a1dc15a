#include "measure/estimate.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

#include "common/statistics.hpp"

namespace warpgauge::detail {
namespace {

constexpr double kCoarseTickUs = 1.024;

std::vector<Round> recorded_rounds() {
  std::ifstream file(RECORDED_SAMPLES);
  std::vector<std::vector<double>> lines;
  for (std::string line; std::getline(file, line);) {
    if (line[0] == '#') continue;
    std::istringstream words(line);
    lines.emplace_back();
    for (double nanoseconds = 0; words >> nanoseconds;) lines.back().push_back(nanoseconds / 1000);
  }
  std::vector<Round> rounds;
  for (std::size_t i = 0; i + 1 < lines.size(); i += 2)
    rounds.push_back({lines[i], lines[i + 1], 0.032});
  return rounds;
}

/// The mean of what many processes would report on a card whose timer ticks coarsely.
template <typename F>
double on_coarse_timer(const Round& fine, F estimate) {
  std::mt19937 random(8);
  std::uniform_real_distribution<double> phase;
  std::vector<double> estimates;
  for (int process = 0; process < 300; ++process) {
    Round coarse = fine;
    coarse.tick_us = kCoarseTickUs;
    for (auto* samples : {&coarse.gross_us, &coarse.control_us}) {
      for (double& us : *samples)
        us = kCoarseTickUs * std::floor(us / kCoarseTickUs + phase(random));
    }
    estimates.push_back(estimate(coarse));
  }
  return mean(estimates);
}

TEST(Estimate, ACoarseTickNeitherHidesNorMagnifiesASlowdown) {
  const std::vector<Round> rounds = recorded_rounds();
  ASSERT_EQ(rounds.size(), 4);
  const auto ours = [](const Round& round) { return net_us(round, Timer::graph); };
  const auto by_median = [](const Round& round) {
    return median(round.gross_us) - median(round.control_us);
  };
  double worst_by_median_us = 0;
  for (const Round& round : rounds) {
    EXPECT_NEAR(on_coarse_timer(round, ours), ours(round), 0.02 * ours(round));
    for (const double added_us : {0.05, 0.2, 0.5}) {
      Round slower = round;
      for (double& us : slower.gross_us) us += added_us;
      EXPECT_NEAR(on_coarse_timer(slower, ours) - on_coarse_timer(round, ours), added_us, 0.01);
      const double seen_us = on_coarse_timer(slower, by_median) - on_coarse_timer(round, by_median);
      worst_by_median_us = std::max(worst_by_median_us, std::abs(seen_us - added_us));
    }
  }
  EXPECT_GT(worst_by_median_us, 0.2);
}

Timing with_slow_launches(std::size_t every, double factor) {
  Round round{std::vector(64, 12.0), std::vector(64, 2.0), 0.032};
  for (std::size_t i = 0; i < 64; i += every) round.gross_us[i] = 2 + 10 * factor;
  return summarize({round}, true, Timer::graph);
}

TEST(Estimate, StallsShowInTheMeanAndAContextSwitchDoesNot) {
  const Timing stalling = with_slow_launches(5, 5);
  EXPECT_NEAR(stalling.net_us, 10, 0.02);
  EXPECT_GT(stalling.mean_us, 16);
  const Timing switched = with_slow_launches(64, 200);
  EXPECT_NEAR(switched.net_us, 10, 0.01);
  EXPECT_DOUBLE_EQ(switched.mean_us, 10);
}

TEST(Estimate, AStallShowsAmongTheFewSamplesOfALongKernel) {
  const Timing timing =
      summarize({Round{{1000, 5000, 1000, 1000}, {0, 0, 0, 0}}}, true, Timer::graph);
  EXPECT_DOUBLE_EQ(timing.mean_us, 2000);
}

TEST(Estimate, MarkedRoundsAreCounted) {
  std::vector<Round> rounds(3, Round{{14}, {4}});
  rounds[0].throttled = rounds[1].throttled = rounds[2].contended = true;
  const Timing timing = summarize(rounds, true, Timer::events);
  EXPECT_EQ(timing.throttled_rounds, 2);
  EXPECT_EQ(timing.contended_rounds, 1);
}

}  // namespace
}  // namespace warpgauge::detail
