#include <warpgauge/warpgauge.hpp>

#include "benchmarks/references.cuh"
#include "kernels/textbook.cuh"

static void reduce_sum(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const wg::Shape shape = c.cover(n).shared_per_thread(sizeof(float));
  const auto values = c.input<float>(n, wg::Uniform{0, 1});
  const auto sums = c.output<float>(shape.grid().x);
  c.launch(kernels::reduce_sum, shape, values, sums, n);
  references::expect_chunk_sums(c, sums, values, shape.threads());
}
WARPGAUGE_BENCHMARK(reduce_sum, reduce_sum)
    .workload("n", {10'000'000})
    .tune("block", wg::doubling(32, 1024))
    .ship({{"block", 256}});
