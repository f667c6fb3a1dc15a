// A pitfall that only CUDA has. test_gpu_pitfalls.py says what it must give.

#include <warpgauge/warpgauge.hpp>

#include "kernels/spin.cuh"

WARPGAUGE_BENCHMARK(persisting, [](wg::Case& c) {
  std::size_t bytes = 0;
  WARPGAUGE_CHECK(cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize));
  c.counter("inherited_bytes", static_cast<double>(bytes));
  WARPGAUGE_CHECK(
      cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, c.device().persistingL2CacheMaxSize));
  c.launch(kernels::spin, {1, 1}, 2000);
}).tune("turn", {1, 2});
