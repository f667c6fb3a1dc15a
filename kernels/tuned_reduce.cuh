#pragma once

#include <cstddef>

#include <warpgauge/platform/device.cuh>

#include "kernels/index.cuh"

namespace kernels {

using warpgauge::gpu::warp_size;

__device__ inline float warp_sum(float value) {
  for (unsigned offset = warp_size() / 2; offset > 0; offset /= 2) {
    value += warpgauge::gpu::shuffle_down(value, offset);
  }
  return value;
}

/// Valid in thread 0. Calls need a barrier between them.
__device__ inline float block_sum(float value) {
  __shared__ float warp_sums[1024 / warpgauge::gpu::kLeastWarpSize];
  value = warp_sum(value);
  if (threadIdx.x % warp_size() == 0) warp_sums[threadIdx.x / warp_size()] = value;
  __syncthreads();
  if (threadIdx.x >= warp_size()) return 0;
  return warp_sum(threadIdx.x < blockDim.x / warp_size() ? warp_sums[threadIdx.x] : 0.0F);
}

/// The sum of all values in one launch, the same on every run: the block that finishes last adds up
/// the blocks' sums. Any grid of at least one block will do; the block is whole warps.
///
/// `values` is aligned to 16 bytes, `block_sums` has a float per block, and `*finished` is 0 before
/// the launch and after it.
template <int Vectors>
__global__ void tuned_reduce(const float* __restrict__ values, std::size_t n, float* block_sums,
                             unsigned* finished, float* total) {
  const auto* vectors = reinterpret_cast<const float4*>(values);
  const std::size_t tile = std::size_t{blockDim.x} * Vectors;
  const std::size_t tiles = n / 4 / tile;
  float sum = 0;
  for (std::size_t t = blockIdx.x; t < tiles; t += gridDim.x) {
    float4 loaded[Vectors];
#pragma unroll
    for (unsigned v = 0; v < Vectors; ++v)
      loaded[v] = vectors[t * tile + v * blockDim.x + threadIdx.x];
#pragma unroll
    for (const float4& x : loaded) sum += (x.x + x.y) + (x.z + x.w);
  }
  for (std::size_t i = tiles * tile * 4 + global_thread(); i < n; i += grid_threads())
    sum += values[i];

  sum = block_sum(sum);
  bool last = false;
  if (threadIdx.x == 0) {
    block_sums[blockIdx.x] = sum;
    __threadfence();
    last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  if (__syncthreads_or(last) == 0) return;

  sum = 0;
#pragma unroll 8
  for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x)
    sum += warpgauge::gpu::load_from_l2(block_sums + i);
  sum = block_sum(sum);
  if (threadIdx.x == 0) *total = sum;
}

}  // namespace kernels
