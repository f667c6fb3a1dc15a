#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <random>
#include <vector>

namespace warpgauge::detail {

/// Draws numbers in random order, and each of them once before any twice. A mean over such draws
/// varies less than one over independent draws.
class Deck {
 public:
  /// A number under `count`, which must be above 0. Another count starts a new deck.
  std::size_t draw(std::size_t count, std::mt19937_64& random) {
    if (cards_.size() != count || next_ == count) {
      cards_.resize(count);
      std::iota(cards_.begin(), cards_.end(), 0);
      std::shuffle(cards_.begin(), cards_.end(), random);
      next_ = 0;
    }
    return cards_[next_++];
  }

 private:
  std::vector<std::size_t> cards_;
  std::size_t next_ = 0;
};

}  // namespace warpgauge::detail
