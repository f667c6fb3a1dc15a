#include "benchmarks/add_case.cuh"
#include "kernels/for_each.cuh"

static const auto for_each = [](wg::Case& c, auto items) {
  const AddCase add(c);
  c.launch(kernels::for_each<items, kernels::AddInto, float, float, float>,
           c.cover_items(add.n, items), add.n, kernels::AddInto{}, add.sum, add.a, add.b);
};
WARPGAUGE_BENCHMARK(for_each, for_each, wg::tune<1, 2, 4, 8, 16>("items"))
    .workload("n", {1 << 28})
    .tune("block", wg::doubling(64, 1024))
    .mark("Thrust's classic", {{"block", 256}, {"items", 2}});
