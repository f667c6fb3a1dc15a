// Filling and comparing buffers on the device, where gigabytes take milliseconds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <warpgauge/case.hpp>

namespace warpgauge::detail {

/// Element i depends on `seed` and i alone.
void queue_random_fill(void* memory, Element element, std::size_t count, Uniform range,
                       std::uint64_t seed);

struct Comparison {
  unsigned long long first_wrong;
  unsigned long long wrong;
  /// Nonzero if an output of zeros would have failed.
  unsigned rejects_zeros;
};

/// Waits for the timed stream. `tally` is device memory for one Comparison.
Comparison compare(const void* actual, const void* expected, Element element, std::size_t count,
                   Tolerance tolerance, bool nan_equals_nan, void* tally);

/// One element in host memory, with enough digits to tell it from its neighbours.
std::string element_text(const void* value, Element element);

}  // namespace warpgauge::detail
