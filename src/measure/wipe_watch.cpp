#include "measure/wipe_watch.hpp"

#include <algorithm>

namespace warpgauge::detail {

void WipeWatch::wait(const std::function<MemoryProbe()>& probe) {
  constexpr double kSlackRatio = 1.05;
  // Enough for 250 GB. Other processes on the card may never stop freeing theirs.
  constexpr double kGiveUpSeconds = 0.5;

  MemoryProbe last;
  double elapsed = 0;
  while (elapsed < kGiveUpSeconds) {
    last = probe();
    quickest_us_ = std::min(quickest_us_, last.read_us);
    if (last.read_us <= kSlackRatio * std::max(quickest_us_, good_enough_us_)) return;
    elapsed += last.seconds;
  }
  good_enough_us_ = last.read_us;
}

}  // namespace warpgauge::detail
