#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace warpgauge::detail {

/// The time that a set of intervals covers, so that work which overlaps counts once.
///
/// It keeps the latest intervals alone. One that arrives after half of `capacity` later ones may
/// count in full, although it overlaps.
class BusyTime {
 public:
  explicit BusyTime(std::size_t capacity = 1 << 15) : capacity_(capacity) {}

  void add(std::uint64_t start_ns, std::uint64_t end_ns);
  std::uint64_t total_ns();

 private:
  /// Joins the intervals that overlap, and sums up all but the latest `kept`.
  void fold(std::size_t kept);

  std::size_t capacity_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> intervals_;
  std::uint64_t folded_ns_ = 0;
};

}  // namespace warpgauge::detail
