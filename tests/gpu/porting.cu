// What kernels from real projects need. test_gpu_features.py says what each must give.

#include <platform_extras.cuh>

#include <cmath>

#include "fixture_kernels.cuh"

namespace {

// Each block reads what another wrote.
__global__ void rotate_blocks(unsigned* slots, unsigned* seen) {
  slots[blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();
  seen[blockIdx.x] = slots[(blockIdx.x + 1) % gridDim.x];
}

__global__ void split_sign(const float* in, float* size, int* negative, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  if (i >= n) return;
  size[i] = fabsf(in[i]);
  negative[i] = in[i] < 0 ? 1 : 0;
}

WARPGAUGE_BENCHMARK(cooperative, [](wg::Case& c) {
  const auto blocks = c.get<unsigned>("blocks");
  const auto seen = c.output<unsigned>(blocks);
  c.launch(rotate_blocks, wg::Shape(blocks, 1).cooperative(), c.scratch<unsigned>(blocks), seen);
  c.expect(seen, [=](std::size_t i) { return (i + 1) % blocks; });
}).workload("blocks", {8, 1'000'000});

WARPGAUGE_BENCHMARK(two_outputs, [](wg::Case& c) {
  static int references = 0;
  const auto in = c.input<float>(kCount);
  const auto size = c.output<float>(kCount);
  const auto negative = c.output<int>(kCount);
  c.launch(split_sign, {kGrid, kBlock}, in, size, negative, kCount);
  c.expect(std::tuple(size, negative), wg::on_host([=](float* sizes, int* signs) {
             ++references;
             for (std::size_t i = 0; i < kCount; ++i) {
               sizes[i] = std::abs(in.host(i));
               signs[i] = in.host(i) < 0 ? 1 : 0;
             }
           }));
  c.counter("references", references);
});

// One per cent too large.
WARPGAUGE_BENCHMARK(by_norm, [](wg::Case& c) {
  const auto in = c.input<float>(kCount);
  const auto out = c.output<float>(kCount);
  c.launch(scale<float>, {kGrid, kBlock}, in, out, 1.01F, kCount);
  c.expect(
      out, [=](std::size_t i) { return in.host(i); }, wg::RelativeNorm(c.get<double>("limit")));
}).workload("limit", {0.02, 0.005});

}  // namespace
