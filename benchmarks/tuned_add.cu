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
