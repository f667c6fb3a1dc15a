#include "kernels/linear_ode.cuh"

#include "kernels/index.cuh"

namespace kernels {

__global__ void linear_ode(const float* matrices, const float* start, float* end, std::size_t n,
                           int steps) {
  const std::size_t i = global_thread();
  if (i >= n) return;
  const float dt = 1.0F / static_cast<float>(steps);
  float change[kOdeOrder][kOdeOrder];
  float x[kOdeOrder];
#pragma unroll
  for (int r = 0; r < kOdeOrder; ++r) {
    x[r] = start[r * n + i];
#pragma unroll
    for (int c = 0; c < kOdeOrder; ++c) change[r][c] = dt * matrices[(r * kOdeOrder + c) * n + i];
  }
#pragma unroll 2
  for (int step = 0; step < steps; ++step) {
    float next[kOdeOrder];
#pragma unroll
    for (int r = 0; r < kOdeOrder; ++r) {
      next[r] = x[r];
#pragma unroll
      for (int c = 0; c < kOdeOrder; ++c) next[r] += change[r][c] * x[c];
    }
#pragma unroll
    for (int r = 0; r < kOdeOrder; ++r) x[r] = next[r];
  }
#pragma unroll
  for (int r = 0; r < kOdeOrder; ++r) end[r * n + i] = x[r];
}

}  // namespace kernels
