#pragma once

#include <cstddef>

namespace kernels {

/// 64 bits wide, since blockIdx.x * blockDim.x alone wraps at 2^32.
__device__ inline std::size_t global_thread() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::size_t grid_threads() {
  return std::size_t{gridDim.x} * blockDim.x;
}

}  // namespace kernels
