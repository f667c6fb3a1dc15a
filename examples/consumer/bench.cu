#include <warpgauge/warpgauge.hpp>

#include "scale.cuh"

static void measure_scale(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto x = c.input<float>(n);
  const auto y = c.output<float>(n);
  c.launch(scale, c.cover(n), 2.0F, x, y, n);
  c.expect(y, [=](std::size_t i) { return 2.0F * x.host(i); });
}

WARPGAUGE_BENCHMARK(scale, measure_scale)
    .workload("n", {1 << 22})
    .tune("block", {128, 256, 512, 1024})
    .ship({{"block", 256}});
