#include <warpgauge/warpgauge.hpp>

#include "kernels/textbook.cuh"

static void vector_mul(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto a = c.input<float>(n);
  const auto b = c.input<float>(n);
  const auto product = c.output<float>(n);
  c.launch(kernels::vector_mul, c.cover(n), a, b, product, n);
  c.expect(product, [=](std::size_t i) { return a.host(i) * b.host(i); });
}
WARPGAUGE_BENCHMARK(vector_mul, vector_mul)
    .workload("n", {1 << 16, 1 << 20, 1 << 24})
    .tune("block", wg::doubling(32, 1024))
    .ship({{"block", 256}});
