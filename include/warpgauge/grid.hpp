#pragma once

#include <cstddef>
#include <limits>
#include <stdexcept>
#include <string>

namespace warpgauge {
namespace detail {

constexpr std::size_t divide_up(std::size_t n, std::size_t divisor) {
  return n / divisor + (n % divisor != 0 ? 1 : 0);
}

}  // namespace detail

/// ceil(n / (block_size × items_per_thread)): 0 for no items. Throws std::invalid_argument for an
/// empty block, and std::out_of_range beyond a grid's 2^31 - 1 blocks.
inline unsigned grid_size_covering(std::size_t n, std::size_t block_size,
                                   std::size_t items_per_thread = 1) {
  if (block_size == 0 || items_per_thread == 0) {
    throw std::invalid_argument("a block needs at least one thread and one item per thread");
  }
  const std::size_t blocks = detail::divide_up(detail::divide_up(n, items_per_thread), block_size);
  if (blocks > std::size_t{std::numeric_limits<int>::max()}) {
    throw std::out_of_range(std::to_string(blocks) + " blocks are more than a grid can have");
  }
  return static_cast<unsigned>(blocks);
}

}  // namespace warpgauge
