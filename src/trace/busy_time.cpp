#include "trace/busy_time.hpp"

#include <algorithm>

namespace warpgauge::detail {

void BusyTime::add(std::uint64_t start_ns, std::uint64_t end_ns) {
  if (intervals_.size() >= capacity_) fold(capacity_ / 2);
  intervals_.emplace_back(start_ns, end_ns);
}

std::uint64_t BusyTime::total_ns() {
  fold(0);
  return folded_ns_;
}

void BusyTime::fold(std::size_t kept) {
  std::sort(intervals_.begin(), intervals_.end());
  std::size_t joined = 0;
  for (const auto& each : intervals_) {
    if (joined > 0 && each.first <= intervals_[joined - 1].second) {
      intervals_[joined - 1].second = std::max(intervals_[joined - 1].second, each.second);
    } else {
      intervals_[joined++] = each;
    }
  }
  intervals_.resize(joined);
  const auto first_kept = intervals_.end() - std::min(kept, joined);
  for (auto each = intervals_.begin(); each != first_kept; ++each) {
    folded_ns_ += each->second - each->first;
  }
  intervals_.erase(intervals_.begin(), first_kept);
}

}  // namespace warpgauge::detail
