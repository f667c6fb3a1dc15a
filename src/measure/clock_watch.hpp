// Decides when the SM clock is steady, and when it has dropped.
#pragma once

#include <functional>

namespace warpgauge::detail {

struct ClockSample {
  double mhz = 0;
  double seconds = 0;
  /// Another context ran on the card meanwhile.
  bool contended = false;
};

class ClockWatch {
 public:
  explicit ClockWatch(double rated_mhz) : expected_mhz_(rated_mhz) {}

  /// Calls `load_and_read` until the clock is steady, for at least `min_seconds`. Returns whether
  /// the card was contended.
  bool warm_up(const std::function<ClockSample()>& load_and_read, double min_seconds = 0);
  /// Calls `read`, which does not load the card, until the clock is back at its steady rate. It
  /// gives up after a few seconds, and then waits for that rate no more.
  void recover(const std::function<ClockSample()>& read);
  /// Whether `mhz` is more than 3% under the fastest steady clock so far.
  [[nodiscard]] bool throttled(double mhz) const { return mhz < 0.97 * steady_mhz_; }

 private:
  double expected_mhz_;
  double steady_mhz_ = 0;
};

}  // namespace warpgauge::detail
