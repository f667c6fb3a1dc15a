// What the kernels that work on a buffer of any element type share.
#pragma once

#include <narrow_floats.cuh>  // in cuda/ or hip/

#include <algorithm>
#include <cstdint>

#include <warpgauge/detail/element.hpp>

namespace warpgauge::detail::elementwise {

constexpr unsigned kBlock = 256;
constexpr unsigned kMostBlocks = 2048;

inline unsigned grid_for(std::size_t count) {
  return static_cast<unsigned>(std::min<std::size_t>(count / kBlock + 1, kMostBlocks));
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

}  // namespace warpgauge::detail::elementwise
