#pragma once

#include <cstddef>

#include <warpgauge/platform/device.cuh>

#include "kernels/index.cuh"

namespace kernels {

__device__ inline float2 add(float2 a, float2 b) {
  return {a.x + b.x, a.y + b.y};
}

__device__ inline float4 add(float4 a, float4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

template <typename Vector>
constexpr std::size_t kFloatsIn = sizeof(Vector) / sizeof(float);

/// sum = a + b, one float2 or float4 per thread. The arrays must be aligned like a Vector. Launch
/// ceil(n / (block × kFloatsIn<Vector>)) blocks.
///
/// On NVIDIA's cards, accesses bypass L1 but stay in L2. Streaming hints, and more vectors per
/// thread, are slower on H100 and H200.
template <typename Vector>
__global__ void tuned_add(const float* a, const float* b, float* sum, std::size_t n) {
  const std::size_t first = global_thread() * kFloatsIn<Vector>;
  if (first + kFloatsIn<Vector> <= n) {
    using warpgauge::gpu::load_from_l2, warpgauge::gpu::store_to_l2;
    store_to_l2(reinterpret_cast<Vector*>(sum + first),
                add(load_from_l2(reinterpret_cast<const Vector*>(a + first)),
                    load_from_l2(reinterpret_cast<const Vector*>(b + first))));
  } else {
#pragma unroll 1
    for (std::size_t i = first; i < n; ++i) sum[i] = a[i] + b[i];
  }
}

}  // namespace kernels
