#include "device/comparison_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <sstream>

#include "device/calls.hpp"
#include "device/element_types.cuh"

namespace warpgauge::detail {
namespace {

using namespace elementwise;
static_assert(Tally::kMostBlocks == kMostBlocks);

// NaN never passes, so poison cannot; an infinity passes only for itself.
template <typename T>
__device__ bool close_enough(T actual, T expected, Tolerance tolerance) {
  const double allowed = tolerance.absolute + tolerance.relative * fabs(widen(expected));
  if constexpr (std::is_integral_v<T>) {
    // Subtracted as integers: doubles cannot tell large neighbours apart.
    const auto high = static_cast<std::uint64_t>(actual > expected ? actual : expected);
    const auto low = static_cast<std::uint64_t>(actual > expected ? expected : actual);
    return static_cast<double>(high - low) <= allowed;
  } else {
    const double difference = fabs(widen(actual) - widen(expected));
    return widen(actual) == widen(expected) || (isfinite(difference) && difference <= allowed);
  }
}

// By norm, an element is wrong by itself only where it or its reference is not finite.
template <typename T, bool ByNorm>
__global__ void tally_differences(const T* __restrict__ actual, const T* __restrict__ expected,
                                  std::size_t count, Tolerance tolerance, bool nan_equals_nan,
                                  Tally* tally) {
  unsigned long long first_wrong = 0;
  unsigned long long wrong = 0;
  bool rejects_zeros = false;
  double2 squares{0, 0};
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
#pragma unroll 4
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    const T found = actual[i];
    const T wanted = expected[i];
    const double difference = widen(found) - widen(wanted);
    if (ByNorm && isfinite(difference)) {
      squares.x += difference * difference;
      squares.y += widen(wanted) * widen(wanted);
    } else if (!nan_equals_nan || !isnan(widen(wanted)) || !isnan(widen(found))) {
      if (!close_enough(found, wanted, tolerance) && wrong++ == 0) first_wrong = i;
      rejects_zeros = rejects_zeros || !close_enough(static_cast<T>(0.0F), wanted, tolerance);
    }
  }
  if (wrong != 0) {
    atomicMax(&tally->inverted_first_wrong, ~first_wrong);
    atomicAdd(&tally->wrong_elements, wrong);
  }
  if (__syncthreads_or(rejects_zeros) != 0 && threadIdx.x == 0) tally->findings.rejects_zeros = 1;
  if constexpr (ByNorm) {
    squares = {block_sum(squares.x), block_sum(squares.y)};
    if (threadIdx.x == 0) tally->squares[blockIdx.x] = squares;
  }
}

/// Ends the comparison of one launch. `parts` values were compared for each element.
__global__ void settle(Tally* tally, const unsigned char* actual, std::size_t element_bytes,
                       std::size_t parts, unsigned norm_blocks, double norm_limit) {
  double2 squares{0, 0};
  for (unsigned i = threadIdx.x; i < norm_blocks; i += kBlock) {
    squares = {squares.x + tally->squares[i].x, squares.y + tally->squares[i].y};
  }
  squares = {block_sum(squares.x), block_sum(squares.y)};
  if (threadIdx.x != 0) return;

  Findings& findings = tally->findings;
  const double relative_norm = squares.x == 0 ? 0 : sqrt(squares.x / squares.y);
  if (squares.y > 0 && norm_limit < 1) findings.rejects_zeros = 1;
  ++findings.launches;
  const bool right = tally->wrong_elements == 0 && relative_norm <= norm_limit;
  if (!right && findings.wrong_launches++ == 0) {
    findings.relative_norm = relative_norm;
    findings.wrong_elements = tally->wrong_elements;
    findings.first_wrong = tally->wrong_elements == 0 ? 0 : ~tally->inverted_first_wrong / parts;
    for (std::size_t i = 0; i < element_bytes && i < Findings::kShownBytes; ++i) {
      findings.first_wrong_value[i] = actual[findings.first_wrong * element_bytes + i];
    }
  }
  tally->wrong_elements = tally->inverted_first_wrong = 0;
}

}  // namespace

void queue_comparison(const Comparison& comparison, Tally* tally, gpu::Stream stream) {
  const Element element = comparison.element;
  const std::size_t parts = element.encoding == Encoding::opaque ? element.bytes : 1;
  const std::size_t count = comparison.count * parts;
  const std::optional<double> norm = comparison.criterion.relative_norm;
  with_type(element, [&](auto tag) {
    using T = typename decltype(tag)::type;
    const auto kernel = norm ? tally_differences<T, true> : tally_differences<T, false>;
    kernel<<<grid_for(count), kBlock, 0, stream>>>(
        static_cast<const T*>(comparison.actual), static_cast<const T*>(comparison.expected), count,
        comparison.criterion.tolerance, comparison.nan_equals_nan, tally);
  });
  settle<<<1, kBlock, 0, stream>>>(tally, static_cast<const unsigned char*>(comparison.actual),
                                   element.bytes, parts, norm ? grid_for(count) : 0,
                                   norm.value_or(0));
  check_launch("the output check");
}

std::string element_text(const void* value, Element element) {
  std::ostringstream text;
  if (element.encoding == Encoding::opaque) {
    text << "bytes" << std::hex << std::setfill('0');
    for (std::size_t i = 0; i < std::min<std::size_t>(element.bytes, Findings::kShownBytes); ++i) {
      text << ' ' << std::setw(2) << +static_cast<const std::uint8_t*>(value)[i];
    }
    return text.str();
  }
  with_type(element, [&](auto tag) {
    using T = typename decltype(tag)::type;
    T number{};
    std::memcpy(static_cast<void*>(&number), value, sizeof(T));
    if constexpr (std::is_integral_v<T>) {
      text << +number;
    } else {
      text << std::setprecision(2 * sizeof(T) + 1) << widen(number);
    }
  });
  return text.str();
}

}  // namespace warpgauge::detail
