#include "device/element_kernels.hpp"

#include <narrow_floats.cuh>  // in cuda/ or hip/

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <sstream>

#include "device/calls.hpp"

namespace warpgauge::detail {
namespace {

constexpr unsigned kBlock = 256;

unsigned grid_for(std::size_t count) {
  return static_cast<unsigned>(std::min<std::size_t>(count / kBlock + 1, Tally::kMostBlocks));
}

template <typename T>
struct Tag {
  using type = T;
};

template <typename T8, typename T16, typename T32, typename T64, typename F>
void with_width(std::size_t bytes, F visit) {
  if (bytes == 1) visit(Tag<T8>{});
  if (bytes == 2) visit(Tag<T16>{});
  if (bytes == 4) visit(Tag<T32>{});
  if (bytes == 8) visit(Tag<T64>{});
}

template <typename F>
void with_type(Element element, F visit) {
  using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
  using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
  switch (element.encoding) {
    case Encoding::ieee:
      return with_width<uint8_t, __half, float, double>(element.bytes, visit);
    case Encoding::bfloat:
      return visit(Tag<Bfloat>{});
    case Encoding::e4m3:
      return visit(Tag<E4m3>{});
    case Encoding::e5m2:
      return visit(Tag<E5m2>{});
    case Encoding::signed_integer:
      return with_width<int8_t, int16_t, int32_t, int64_t>(element.bytes, visit);
    case Encoding::unsigned_integer:
      return with_width<uint8_t, uint16_t, uint32_t, uint64_t>(element.bytes, visit);
    case Encoding::opaque:
      return visit(Tag<uint8_t>{});
  }
}

template <typename T>
__host__ __device__ double widen(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return static_cast<float>(value);
  }
}

// SplitMix64's output function.
__device__ std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

// In [0, 1).
__device__ double unit_random(std::uint64_t seed, std::uint64_t index) {
  return static_cast<double>(mix(((seed << 44) + index + 1) * 0x9e3779b97f4a7c15ULL) >> 11) *
         0x1p-53;
}

template <typename T>
__global__ void fill_random(T* values, std::size_t count, Uniform range, std::uint64_t seed) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    const double value = range.low + (range.high - range.low) * unit_random(seed, i);
    if constexpr (std::is_integral_v<T>) {
      values[i] = static_cast<T>(fmax(range.low, fmin(floor(value), ceil(range.high) - 1)));
    } else {
      values[i] = static_cast<T>(value);
    }
  }
}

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

/// The block's sum, in thread 0. Every thread of the block calls it.
template <typename T>
__device__ T block_sum(T own) {
  __shared__ T parts[kBlock];  // NOLINT(modernize-avoid-c-arrays)
  __syncthreads();
  parts[threadIdx.x] = own;
  for (unsigned half = kBlock / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
  }
  return parts[threadIdx.x];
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

__global__ void add_checksum(const unsigned char* bytes, std::size_t count,
                             unsigned long long* sum) {
  const auto* words = reinterpret_cast<const ulonglong2*>(bytes);
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t tail = count / sizeof(ulonglong2) * sizeof(ulonglong2) + first;
  unsigned long long own = tail < count ? mix(bytes[tail] + (tail << 8)) : 0;
  for (std::size_t i = first; i < count / sizeof(ulonglong2);
       i += std::size_t{gridDim.x} * blockDim.x) {
    const ulonglong2 word = words[i];
    own += mix(mix(word.x + i) + word.y);
  }
  own = block_sum(own);
  if (threadIdx.x == 0) atomicAdd(sum, own);
}

}  // namespace

void queue_random_fill(void* memory, Element element, std::size_t count, Uniform range,
                       std::uint64_t seed) {
  with_type(element, [&](auto tag) {
    using T = typename decltype(tag)::type;
    fill_random<<<grid_for(count), kBlock, 0, timed_stream()>>>(static_cast<T*>(memory), count,
                                                                range, seed);
  });
  check_launch("the random fill");
}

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

void queue_checksum(const void* memory, std::size_t bytes, unsigned long long* sum) {
  add_checksum<<<grid_for(bytes / sizeof(ulonglong2)), kBlock, 0, timed_stream()>>>(
      static_cast<const unsigned char*>(memory), bytes, sum);
  check_launch("the input check");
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
