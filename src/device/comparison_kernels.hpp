// Comparing buffers on the device, where gigabytes take milliseconds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <warpgauge/case.hpp>

namespace warpgauge::detail {

/// What one buffer must equal, and how nearly.
struct Comparison {
  const void* actual;
  const void* expected;
  Element element;
  std::size_t count;
  Criterion criterion;
  bool nan_equals_nan;
};

/// What the comparisons of one buffer have found. It starts as zeros.
struct Findings {
  static constexpr std::size_t kShownBytes = 64;

  unsigned launches;
  unsigned wrong_launches;
  /// Nonzero if an output of zeros would have failed.
  unsigned rejects_zeros;
  // Of the first wrong launch. Without wrong elements, it was the norm that failed.
  unsigned long long wrong_elements;
  unsigned long long first_wrong;
  double relative_norm;
  unsigned char first_wrong_value[kShownBytes];  // NOLINT(modernize-avoid-c-arrays): device code
};

/// Device memory for the comparisons of one buffer. It starts as zeros.
struct Tally {
  static constexpr unsigned kMostBlocks = 2048;

  Findings findings;
  // Of the launch being compared. The index is inverted, so that zero means none.
  unsigned long long wrong_elements;
  unsigned long long inverted_first_wrong;
  /// Each block's sums of squared differences and of squared expected values.
  double2 squares[kMostBlocks];  // NOLINT(modernize-avoid-c-arrays): device code
};

void queue_comparison(const Comparison& comparison, Tally* tally, gpu::Stream stream);

/// One element in host memory, with enough digits to tell it from its neighbours.
std::string element_text(const void* value, Element element);

}  // namespace warpgauge::detail
