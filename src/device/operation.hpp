// What a piece of work asks of the GPU: its launches, its copies and its waits.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace warpgauge::detail {

using Extent = std::array<unsigned, 3>;

inline std::size_t volume(const Extent& extent) {
  return std::size_t{extent[0]} * extent[1] * extent[2];
}

/// What is the same in every launch of a kernel.
struct KernelCode {
  std::string symbol;
  std::string name;
  int registers = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;
  /// A hash of its machine code, constants and resources. Empty if its code was not seen.
  std::string fingerprint;
};

struct Operation {
  enum class Kind { launch, copy, fill, synchronisation, allocation };

  Kind kind = Kind::launch;
  /// How often it happened. The GPU's time and the bytes are totals.
  std::size_t count = 1;
  double time_us = 0;
  std::size_t bytes = 0;

  // Of a launch.
  KernelCode kernel{};
  Extent grid{};
  Extent block{};
  /// Zeros for a launch without clusters.
  Extent cluster{};
  std::size_t dynamic_shared_bytes = 0;
  double occupancy = 0;
  std::string occupancy_limit{};
};

using Operations = std::vector<Operation>;

/// Joins those that differ only in their time and bytes, and keeps the order of first appearance.
Operations tallied(const Operations& operations);
double total_us(const Operations& operations);

}  // namespace warpgauge::detail
