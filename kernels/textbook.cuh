// One element per thread, as every introduction writes them. The first three are the reference
// sweep: published figures depend on their staying as they are.
#pragma once

#include <cstddef>

namespace kernels {

__global__ void vector_add(const float* a, const float* b, float* sum, std::size_t n);

/// One sum per block. Needs a power-of-two block, and a float of dynamic shared memory per thread.
__global__ void reduce_sum(const float* values, float* block_sums, std::size_t n);

__global__ void saxpy(float a, const float* x, float* y, std::size_t n);

__global__ void vector_mul(const float* a, const float* b, float* product, std::size_t n);

}  // namespace kernels
