// Built for one old architecture alone, without PTX.

#include "gpu/fixture_kernels.cuh"

WARPGAUGE_BENCHMARK(doubling, [](wg::Case& c) { Doubling(c).launch(c); });
