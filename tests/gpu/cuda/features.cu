// What only CUDA has. test_gpu_features.py says what each must give.

#include <cooperative_groups.h>
#include <cuda_fp8.h>

#include "gpu/fixture_kernels.cuh"

namespace {

__global__ void count_cluster(unsigned* blocks) {
#if __CUDA_ARCH__ >= 900
  *blocks = cooperative_groups::this_cluster().num_blocks();
#endif
}

WARPGAUGE_BENCHMARK(cluster, [](wg::Case& c) {
  const auto size = c.get<unsigned>("size");
  const auto blocks = c.output<unsigned>(1);
  c.launch(count_cluster, wg::Shape(64, 1).cluster(size), blocks);
  c.expect(blocks, [=](std::size_t /*i*/) { return size; });
}).tune("size", {2, 16, 3, 64});

// Half as large again.
WARPGAUGE_BENCHMARK(
    fp8,
    [](wg::Case& c, auto type) {
      using T = wg::type_of<decltype(type)>;
      const auto in = c.input<T>(kCount, wg::Uniform{1, 2});
      const auto out = c.output<T>(kCount);
      c.launch(scale<T>, {kGrid, kBlock}, in, out, 1.5F, kCount);
      c.expect(
          out, [=](std::size_t i) { return in.host(i); },
          wg::Tolerance{0, c.get<double>("relative")});
    },
    wg::workload<__nv_fp8_e4m3, __nv_fp8_e5m2>("type"))
    .workload("relative", {0.8, 0.1});

}  // namespace
