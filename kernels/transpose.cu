#include "kernels/transpose.cuh"

#include "kernels/index.cuh"

namespace kernels {

__global__ void transpose(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const std::size_t column = global_thread();
  const std::size_t row = std::size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

}  // namespace kernels
