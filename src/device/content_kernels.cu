#include "device/content_kernels.hpp"

#include "device/calls.hpp"
#include "device/element_types.cuh"

namespace warpgauge::detail {
namespace {

using namespace elementwise;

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

/// An element is `parts` values.
template <typename T>
__global__ void write_other_values(T* to, const T* from, std::size_t values, std::size_t parts) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < values;
       i += stride) {
    if constexpr (std::is_integral_v<T>) {
      to[i] = from[i / parts / 2 * parts + i % parts];
    } else {
      to[i] = static_cast<T>(widen(from[i / 2]) / 2);
    }
  }
}

template <typename Word>
__global__ void add_checksum(const unsigned char* bytes, std::size_t count,
                             unsigned long long* sum) {
  const auto* words = reinterpret_cast<const Word*>(bytes);
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t tail = count / sizeof(Word) * sizeof(Word) + first;
  unsigned long long own = tail < count ? mix(bytes[tail] + (tail << 8)) : 0;
  for (std::size_t i = first; i < count / sizeof(Word); i += std::size_t{gridDim.x} * blockDim.x) {
    const Word word = words[i];
    own += mix(mix(word.x + mix(i)) + word.y);
  }
  own = block_sum(own);
  if (threadIdx.x == 0) atomicAdd(sum, own);
}

struct BytePair {
  unsigned char x;
  unsigned char y;
};

template <typename T>
__global__ void add_magnitude(const T* values, std::size_t count, Magnitude* found) {
  double squares = 0;
  double largest = 0;
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
#pragma unroll 4
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    const double size = fabs(widen(values[i]));
    if (!isfinite(size)) continue;
    squares += size * size;
    largest = fmax(largest, size);
  }
  // Doubles that are not negative sort as their bits do.
  __shared__ unsigned long long largest_bits;
  if (threadIdx.x == 0) largest_bits = 0;
  __syncthreads();
  atomicMax(&largest_bits, static_cast<unsigned long long>(__double_as_longlong(largest)));
  squares = block_sum(squares);
  if (threadIdx.x != 0) return;
  atomicAdd(&found->sum_of_squares, squares);
  atomicMax(reinterpret_cast<unsigned long long*>(&found->largest), largest_bits);
}

template <typename T>
__device__ void add_over_block(T* total, T own) {
  own = block_sum(own);
  if (threadIdx.x == 0) atomicAdd(total, own);
}

template <typename T>
__global__ void add_digest(const T* values, std::size_t count, DigestSums* sums) {
  DigestSums own{};
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    const double value = widen(values[i]);
    if (!isfinite(value * value)) {
      ++own.not_finite;
      continue;
    }
    own.values_hash += mix(__double_as_longlong(value));
    own.sum += value;
    own.sum_of_squares += value * value;
    const std::uint64_t signs = mix((i + 1) * 0x9e3779b97f4a7c15ULL);
#pragma unroll
    for (std::size_t k = 0; k < DigestSums::kSketch; ++k)
      own.sketch[k] += (signs >> k & 1) != 0 ? value : -value;
    if (count - i <= DigestSums::kLastValues) sums->last_values[count - 1 - i] = value;
  }
  add_over_block(&sums->values_hash, own.values_hash);
  add_over_block(&sums->not_finite, own.not_finite);
  add_over_block(&sums->sum, own.sum);
  add_over_block(&sums->sum_of_squares, own.sum_of_squares);
#pragma unroll
  for (std::size_t k = 0; k < DigestSums::kSketch; ++k)
    add_over_block(&sums->sketch[k], own.sketch[k]);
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

void queue_other_values(void* to, const void* from, Element element, std::size_t count) {
  const std::size_t parts = element.encoding == Encoding::opaque ? element.bytes : 1;
  with_type(element, [&](auto tag) {
    using T = typename decltype(tag)::type;
    write_other_values<<<grid_for(count * parts), kBlock, 0, timed_stream()>>>(
        static_cast<T*>(to), static_cast<const T*>(from), count * parts, parts);
  });
  check_launch("changing an input");
}

void queue_checksum(const void* memory, std::size_t bytes, unsigned long long* sum) {
  // A framework's view may begin anywhere.
  const bool aligned = reinterpret_cast<std::uintptr_t>(memory) % sizeof(ulonglong2) == 0;
  const auto kernel = aligned ? add_checksum<ulonglong2> : add_checksum<BytePair>;
  kernel<<<grid_for(bytes / sizeof(ulonglong2)), kBlock, 0, timed_stream()>>>(
      static_cast<const unsigned char*>(memory), bytes, sum);
  check_launch("a checksum");
}

void queue_magnitude(const void* memory, Element element, std::size_t count, Magnitude* found) {
  with_type(element, [&](auto tag) {
    using T = typename decltype(tag)::type;
    add_magnitude<<<grid_for(count), kBlock, 0, timed_stream()>>>(static_cast<const T*>(memory),
                                                                  count, found);
  });
  check_launch("sizing up a reference");
}

void queue_digest(const void* memory, Element element, std::size_t count, DigestSums* sums) {
  with_type(element, [&](auto tag) {
    using T = typename decltype(tag)::type;
    add_digest<<<grid_for(count), kBlock, 0, timed_stream()>>>(static_cast<const T*>(memory), count,
                                                               sums);
  });
  check_launch("an output's digest");
}

}  // namespace warpgauge::detail
