// What one call of the work costs beside time.
#pragma once

#include <algorithm>
#include <cstddef>

namespace warpgauge::detail {

struct Costs {
  /// Of device memory. The second is what the call leaves taken.
  std::size_t peak_memory_bytes = 0;
  std::size_t leaked_bytes = 0;
  std::size_t synchronisations = 0;
  std::size_t host_copies = 0;
  std::size_t allocations = 0;
  std::size_t compilations = 0;

  [[nodiscard]] bool any() const {
    return peak_memory_bytes + synchronisations + host_copies + allocations + compilations != 0;
  }
};

/// What both calls cost, so that something which happens only once does not count.
inline Costs least(const Costs& a, const Costs& b) {
  return {std::min(a.peak_memory_bytes, b.peak_memory_bytes),
          std::min(a.leaked_bytes, b.leaked_bytes),
          std::min(a.synchronisations, b.synchronisations),
          std::min(a.host_copies, b.host_copies),
          std::min(a.allocations, b.allocations),
          std::min(a.compilations, b.compilations)};
}

}  // namespace warpgauge::detail
