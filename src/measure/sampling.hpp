// How many samples to take, and what they amount to. Nothing here touches a GPU.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace warpgauge::detail {

/// Raised by any change that shifts reported times; results of different methods are not compared.
constexpr int kTimingMethod = 1;
/// What CUDA promises of an event.
constexpr double kTimerResolutionUs = 0.5;

struct Round {
  std::vector<double> gross_us;
  std::vector<double> control_us;
  /// The hold gave up before its release, so the samples include waiting for the host.
  bool hold_expired = false;
  double sm_clock_mhz = 0;
  bool throttled = false;
  bool contended = false;
  /// Host time to queue the work once.
  double queue_us = 0;
  double wall_seconds = 0;

  [[nodiscard]] double net_us() const;
};

struct SamplingLimits {
  /// Floors, which outrank the cap: wall-clock time spent sampling, and the number of samples.
  double min_seconds = 0;
  std::size_t min_samples = 0;
  /// One sample, whatever its precision.
  bool dry_run = false;
  /// One round is enough to show a time above this, which a tuner has no use for. 0 for no limit.
  double hopeless_us = 0;
};

struct RoundSummary {
  std::size_t samples = 0;
  double net_us = 0;
  long sm_clock_mhz = 0;
  bool throttled = false;
  bool contended = false;
};

struct Timing {
  std::vector<RoundSummary> rounds;
  bool held = true;
  std::size_t samples = 0;
  double gross_us = 0;
  double control_us = 0;
  /// Above zero, even below the resolution.
  double net_us = 0;
  double spread_us = 0;
  bool below_resolution = false;
  double queue_us = 0;
  long sm_clock_mhz = 0;
  int throttled_rounds = 0;
  int contended_rounds = 0;
};

using RoundRunner = std::function<Round(std::size_t samples, bool held)>;

/// Runs rounds until the precision goal or the wall-clock cap. The first round has one sample.
Timing take_samples(const RoundRunner& run_round, const SamplingLimits& limits);

Timing summarize(const std::vector<Round>& rounds, bool held);

}  // namespace warpgauge::detail
