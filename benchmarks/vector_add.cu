#include <warpgauge/warpgauge.hpp>

#include "kernels/textbook.cuh"

static void vector_add(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto a = c.input<float>(n);
  const auto b = c.input<float>(n);
  const auto sum = c.output<float>(n);
  c.launch(kernels::vector_add, c.cover(n), a, b, sum, n);
  c.expect(sum, [=](std::size_t i) { return a.host(i) + b.host(i); });
}
WARPGAUGE_BENCHMARK(vector_add, vector_add)
    .workload("n", {10'000'000})
    .tune("block", wg::doubling(32, 1024))
    .ship({{"block", 256}});
