// What one configuration may leave behind that would change the next one's time.
#pragma once

#include <cstddef>

#include "device/persisting_l2.hpp"
#include "measure/round_timer.hpp"

namespace warpgauge::detail {

/// Notes the card's settings, as the program left them before any benchmark ran.
class CarryOver {
 public:
  /// A count that grows by one with each call, and by more if a graph was made in between.
  [[nodiscard]] unsigned long long count_graphs() const;
  /// Undoes the benchmark's settings for lines that persist in L2. Returns whether it had any.
  [[nodiscard]] bool reset_persisting_l2(bool by_launch) const;
  /// Whether launches in a graph have become slower since the first call, and `next` would see it.
  /// Once a process has used about eight streams they take 0.35 µs longer on Hopper, and scatter
  /// more. That would make a time depend on which benchmarks came before.
  [[nodiscard]] bool graphs_slowed(RoundTimer& timer, Timer next);

 private:
  Stream stream_ = make_stream(false);
  std::optional<std::size_t> persisting_bytes_ = persisting_l2_bytes();
  double first_graph_launch_us_ = 0;
};

}  // namespace warpgauge::detail
