// CUB has had this algorithm since CUDA 12.9.
#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>

#include "benchmarks/add_case.cuh"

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
