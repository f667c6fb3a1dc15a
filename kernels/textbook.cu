#include "kernels/textbook.cuh"

#include "kernels/index.cuh"

namespace kernels {

__global__ void vector_add(const float* a, const float* b, float* sum, std::size_t n) {
  const std::size_t i = global_thread();
  if (i < n) sum[i] = a[i] + b[i];
}

__global__ void reduce_sum(const float* values, float* block_sums, std::size_t n) {
  extern __shared__ float partial[];
  const std::size_t i = global_thread();
  partial[threadIdx.x] = i < n ? values[i] : 0.0F;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) block_sums[blockIdx.x] = partial[0];
}

__global__ void saxpy(float a, const float* x, float* y, std::size_t n) {
  const std::size_t i = global_thread();
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void vector_mul(const float* a, const float* b, float* product, std::size_t n) {
  const std::size_t i = global_thread();
  if (i < n) product[i] = a[i] * b[i];
}

}  // namespace kernels
