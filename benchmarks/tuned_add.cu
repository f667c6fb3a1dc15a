#include <cuda/std/functional>

#include "benchmarks/add_case.cuh"
#include "kernels/tuned_add.cuh"

static const auto tuned_add = [](wg::Case& c, auto load) {
  using Vector = wg::type_of<decltype(load)>;
  const AddCase add(c);
  c.launch(kernels::tuned_add<Vector>, c.cover_items(add.n, kernels::kFloatsIn<Vector>), add.a,
           add.b, add.sum, add.n);
};
WARPGAUGE_BENCHMARK(tuned_add, tuned_add, wg::tune<float2, float4>("load"))
    .workload("n", {1 << 28})
    .tune("block", {64, 128, 256, 384, 512, 768, 1024});

// CUB has had this algorithm since CUDA 12.9.
#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

static void cub_transform(wg::Case& c) {
  const AddCase add(c);
  c.run([=](cudaStream_t stream) {
    return cub::DeviceTransform::Transform(cuda::std::tuple(add.a.initial(), add.b.initial()),
                                           add.sum.data(), add.n, cuda::std::plus<float>{}, stream);
  });
}
WARPGAUGE_BENCHMARK(cub_transform, cub_transform)
    .workload("n", {1 << 28})
    .reference_for("tuned_add");
#endif
