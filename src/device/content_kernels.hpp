// Making and summing up a buffer's contents on the device. Each call queues on the timed stream.
#pragma once

#include <cstddef>
#include <cstdint>

#include <warpgauge/case.hpp>

namespace warpgauge::detail {

inline bool is_real(Element element) {
  return element.encoding != Encoding::signed_integer &&
         element.encoding != Encoding::unsigned_integer && element.encoding != Encoding::opaque;
}

/// Element i depends on `seed` and i alone.
void queue_random_fill(void* memory, Element element, std::size_t count, Uniform range,
                       std::uint64_t seed);

/// Writes other values that most work accepts wherever it accepts the given ones: element i gets
/// element i / 2, and a real is halved. So indices stay in range, and sorted values stay sorted.
void queue_other_values(void* to, const void* from, Element element, std::size_t count);

/// Adds a hash of the bytes to `*sum`, in device memory.
void queue_checksum(const void* memory, std::size_t bytes, unsigned long long* sum);

/// Of the finite elements of a buffer.
struct Magnitude {
  double sum_of_squares;
  double largest;
};

/// `found` is device memory that starts as zeros.
void queue_magnitude(const void* memory, Element element, std::size_t count, Magnitude* found);

/// What a Digest is made of.
struct DigestSums {
  static constexpr std::size_t kSketch = 8;
  static constexpr std::size_t kLastValues = 4;

  unsigned long long values_hash;
  unsigned long long not_finite;
  double sum;
  double sum_of_squares;
  double sketch[kSketch];           // NOLINT(modernize-avoid-c-arrays)
  double last_values[kLastValues];  // NOLINT(modernize-avoid-c-arrays)
};

/// Of numbers. `sums` is device memory that starts as zeros.
void queue_digest(const void* memory, Element element, std::size_t count, DigestSums* sums);

}  // namespace warpgauge::detail
