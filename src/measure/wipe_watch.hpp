// Decides when the card's memory is free of the driver's own traffic.
//
// The driver wipes freed memory in the background. That takes about 2 ms for each GB on an H100,
// and meanwhile a kernel that streams through memory is a sixth slower.
#pragma once

#include <functional>
#include <limits>

namespace warpgauge::detail {

struct MemoryProbe {
  /// What the GPU took to read a fixed amount.
  double read_us = 0;
  /// What the whole probe took.
  double seconds = 0;
};

class WipeWatch {
 public:
  /// Calls `probe` until memory is about as quick as it has ever been. If that does not come, the
  /// cause is another one, and the slower pace is good enough from then on.
  void wait(const std::function<MemoryProbe()>& probe);

 private:
  double quickest_us_ = std::numeric_limits<double>::infinity();
  double good_enough_us_ = 0;
};

}  // namespace warpgauge::detail
