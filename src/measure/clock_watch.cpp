#include "measure/clock_watch.hpp"

#include <algorithm>
#include <cmath>

namespace warpgauge::detail {

constexpr double kFullRate = 0.99;

void ClockWatch::recover(const std::function<ClockSample()>& read) {
  constexpr double kGiveUpSeconds = 3;
  ClockSample sample;
  for (double elapsed = 0; elapsed < kGiveUpSeconds;) {
    sample = read();
    elapsed += sample.seconds;
    if (sample.mhz >= kFullRate * expected_mhz_) return;
  }
  expected_mhz_ = sample.mhz;
}

bool ClockWatch::warm_up(const std::function<ClockSample()>& load_and_read, double min_seconds) {
  constexpr double kSteadyWithin = 0.005;
  // A slow plateau may be an idle state that the driver is about to leave, or a locked clock.
  constexpr double kSlowPlateauSeconds = 0.15;
  constexpr double kGiveUpSeconds = 1.5;

  double plateau_mhz = 0;
  double plateau_seconds = 0;
  double elapsed = 0;
  int contended_readings = 0;
  for (bool steady = false; elapsed < min_seconds || (!steady && elapsed < kGiveUpSeconds);) {
    const ClockSample sample = load_and_read();
    elapsed += sample.seconds;
    contended_readings = sample.contended ? contended_readings + 1 : 0;
    const bool level = std::abs(sample.mhz - plateau_mhz) <= kSteadyWithin * plateau_mhz;
    plateau_seconds = level ? plateau_seconds + sample.seconds : 0;
    if (!level) plateau_mhz = sample.mhz;
    steady = level &&
             (plateau_mhz >= kFullRate * expected_mhz_ || plateau_seconds >= kSlowPlateauSeconds);
  }
  expected_mhz_ = plateau_mhz;
  steady_mhz_ = std::max(steady_mhz_, plateau_mhz);
  // One gap can be the driver's own housekeeping.
  return contended_readings >= 2;
}

}  // namespace warpgauge::detail
