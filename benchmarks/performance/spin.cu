// Kernels of known length, to check the timer on your own GPU.

#include <cmath>

#include <warpgauge/warpgauge.hpp>

#include "kernels/spin.cuh"

WARPGAUGE_BENCHMARK(spin, [](wg::Case& c) {
  c.launch(kernels::spin, {1, 1}, std::llround(1000 * c.get<double>("us")));
}).workload("us", {2, 5, 30, 100});
