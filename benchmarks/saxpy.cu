#include <warpgauge/warpgauge.hpp>

#include "kernels/textbook.cuh"

static void saxpy(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto x = c.input<float>(n);
  const auto y = c.inout<float>(n);
  c.launch(kernels::saxpy, c.cover(n), 2.5F, x, y, n);
  c.expect(y, [=](std::size_t i) { return 2.5F * x.host(i) + y.host(i); });
}
WARPGAUGE_BENCHMARK(saxpy, saxpy)
    .workload("n", {1 << 20})
    .tune("block", wg::doubling(32, 1024))
    .ship({{"block", 256}});
