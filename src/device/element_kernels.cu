#include "device/element_kernels.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <sstream>

#include <warpgauge/cuda_error.hpp>

#include "device/resources.hpp"

namespace warpgauge::detail {
namespace {

constexpr unsigned kBlock = 256;
constexpr unsigned long long kNone = ~0ULL;

unsigned grid_for(std::size_t count) {
  return static_cast<unsigned>(std::min<std::size_t>(count / kBlock + 1, 4096));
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
      return visit(Tag<__nv_bfloat16>{});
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

// SplitMix64's output function over a counter, scaled to [0, 1).
__device__ double unit_random(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = ((seed << 44) + index + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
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

template <typename T>
__global__ void tally_differences(const T* actual, const T* expected, std::size_t count,
                                  Tolerance tolerance, bool nan_equals_nan, Comparison* tally) {
  unsigned long long first_wrong = kNone;
  unsigned long long wrong = 0;
  bool rejects_zeros = false;
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    const T wanted = expected[i];
    if (nan_equals_nan && isnan(widen(wanted)) && isnan(widen(actual[i]))) continue;
    if (!close_enough(actual[i], wanted, tolerance) && wrong++ == 0) first_wrong = i;
    rejects_zeros = rejects_zeros || !close_enough(static_cast<T>(0.0F), wanted, tolerance);
  }
  if (wrong != 0) {
    atomicMin(&tally->first_wrong, first_wrong);
    atomicAdd(&tally->wrong, wrong);
  }
  if (__syncthreads_or(rejects_zeros) != 0 && threadIdx.x == 0) atomicOr(&tally->rejects_zeros, 1);
}

__global__ void clear_tally(Comparison* tally) {
  memset(tally, 0, sizeof(*tally));
  tally->first_wrong = kNone;
}

}  // namespace

void queue_random_fill(void* memory, Element element, std::size_t count, Uniform range,
                       std::uint64_t seed) {
  with_type(element, [&](auto tag) {
    using T = typename decltype(tag)::type;
    fill_random<<<grid_for(count), kBlock, 0, timed_stream()>>>(static_cast<T*>(memory), count,
                                                                range, seed);
  });
  check(cudaGetLastError(), "the random fill");
}

Comparison compare(const void* actual, const void* expected, Element element, std::size_t count,
                   Tolerance tolerance, bool nan_equals_nan, void* tally) {
  const std::size_t parts = element.encoding == Encoding::opaque ? element.bytes : 1;
  clear_tally<<<1, 1, 0, timed_stream()>>>(static_cast<Comparison*>(tally));
  with_type(element, [&](auto tag) {
    using T = typename decltype(tag)::type;
    tally_differences<<<grid_for(count * parts), kBlock, 0, timed_stream()>>>(
        static_cast<const T*>(actual), static_cast<const T*>(expected), count * parts, tolerance,
        nan_equals_nan, static_cast<Comparison*>(tally));
  });
  check(cudaGetLastError(), "the output check");
  Comparison result{};
  check(cudaMemcpy(&result, tally, sizeof(result), cudaMemcpyDeviceToHost), "the output check");
  result.first_wrong /= parts;
  return result;
}

std::string element_text(const void* value, Element element) {
  std::ostringstream text;
  if (element.encoding == Encoding::opaque) {
    text << "bytes" << std::hex << std::setfill('0');
    for (std::size_t i = 0; i < std::min<std::size_t>(element.bytes, 64); ++i) {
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
