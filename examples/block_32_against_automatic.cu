// The classic experiment: vector_mul with one warp per block, then with the heuristic's block.
// It is an ordinary Google Benchmark that adopts warpgauge's timer alone.

#include <cstdint>
#include <cstdio>

#include <warpgauge/occupancy.hpp>
#include <warpgauge/timer.hpp>

#include "device_floats.hpp"
#include "kernels/textbook.cuh"

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  constexpr std::size_t n = 1 << 22;
  const DeviceFloats a = to_device(std::vector<float>(n, 1.5F));
  const DeviceFloats b = to_device(std::vector<float>(n, -3.0F));
  const DeviceFloats product = to_device(std::vector<float>(n));

  cudaDeviceProp device{};
  cudaFuncAttributes kernel{};
  WARPGAUGE_CHECK(cudaGetDeviceProperties(&device, 0));
  WARPGAUGE_CHECK(cudaFuncGetAttributes(&kernel, kernels::vector_mul));
  const std::size_t automatic =
      warpgauge::block_size_with_maximum_potential_occupancy(kernel, device);

  const auto vector_mul = [&](benchmark::State& state) {
    const auto block = static_cast<unsigned>(state.range(0));
    const unsigned grid = warpgauge::grid_size_covering(n, block);
    warpgauge::time(state, [&](cudaStream_t stream) {
      kernels::vector_mul<<<grid, block, 0, stream>>>(a.get(), b.get(), product.get(), n);
    });
    state.counters["occupancy"] = warpgauge::occupancy_at(kernel, device, block).fraction;
  };
  benchmark::RegisterBenchmark("vector_mul", vector_mul)
      ->ArgName("block")
      ->Arg(32)
      ->Arg(static_cast<std::int64_t>(automatic))
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks();

  if (to_host(product, n) != std::vector<float>(n, -4.5F))
    throw std::runtime_error("wrong product");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
