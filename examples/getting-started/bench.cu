#include <cmath>
#include <warpgauge/warpgauge.hpp>

#include "gelu.cuh"

static float gelu_on_host(float x) {
  return 0.5F * x * (1.0F + std::tanh(0.7978846F * (x + 0.044715F * x * x * x)));
}

static void measure_gelu(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto in = c.input<float>(n);
  const auto out = c.output<float>(n);
  c.launch(gelu, c.cover(n), in, out, n);
  c.expect(out, [=](std::size_t i) { return gelu_on_host(in.host(i)); });
}

WARPGAUGE_BENCHMARK(gelu, measure_gelu)
    .workload("n", {10'000'000})
    .tune("block", {64, 128, 256, 512, 1024})
    .ship({{"block", 256}});
