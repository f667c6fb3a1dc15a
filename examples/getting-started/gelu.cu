#include "gelu.cuh"

__global__ void gelu(const float* in, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = in[i];
  const float cube = x * x * x;
  out[i] = 0.5F * x * (1.0F + tanhf(0.7978846F * (x + 0.044715F * cube)));
}
