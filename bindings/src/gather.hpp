// Copies an array of any layout into dense device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpgauge::python {

struct StridedArray {
  /// Of the first item, on the host or on the device.
  std::uintptr_t address;
  bool on_host;
  std::size_t item_bytes;
  std::vector<std::int64_t> shape;
  /// In bytes. They may be zero or negative.
  std::vector<std::int64_t> strides;
};

/// The last dimension varies fastest. Throws std::invalid_argument for too many dimensions.
void gather(const StridedArray& from, void* to);

}  // namespace warpgauge::python
