// Kernels of 2 to 3.4 µs on an H100, in small steps. Unlike a spin, they do not read the clock.

#include <warpgauge/warpgauge.hpp>

namespace {

__global__ void dependent_steps(float* out, int steps) {
  auto x = static_cast<float>(threadIdx.x);
#pragma unroll 1
  for (int i = 0; i < steps; ++i) x = x * 0.5F + 1;
  out[threadIdx.x] = x;
}

WARPGAUGE_BENCHMARK(chain, [](wg::Case& c) {
  c.launch(dependent_steps, {1, 32}, c.scratch<float>(32), c.get<int>("steps"));
}).workload("steps", wg::range(130, 220, 10));

}  // namespace
