// How many samples to take. Nothing here touches a GPU.
#pragma once

#include <cstddef>
#include <functional>

#include "measure/estimate.hpp"

namespace warpgauge::detail {

constexpr std::size_t kMostRoundSamples = 8;

struct SamplingLimits {
  /// Floors, which outrank the cap: wall-clock time spent sampling, and the number of samples.
  double min_seconds = 0;
  std::size_t min_samples = 0;
  /// One sample, whatever its precision.
  bool dry_run = false;
  /// One round is enough to show a time above this, which a tuner has no use for. 0 for no limit.
  double hopeless_us = 0;
};

using RoundRunner = std::function<Round(std::size_t samples, bool held)>;

/// Runs rounds until the precision goal or the wall-clock cap. The first round has one sample.
Timing take_samples(const RoundRunner& run_round, const SamplingLimits& limits,
                    Timer timer = Timer::events);

}  // namespace warpgauge::detail
