// The classic experiment: vector_mul with blocks of 32, then with the heuristic's block.
// It is an ordinary Google Benchmark that adopts warpgauge's timer alone, on CUDA or HIP:
// WARPGAUGE_CALL(Name, ...) is a checked cudaName(...) or hipName(...).

#include <cstdio>

#include <warpgauge/grid.hpp>
#include <warpgauge/timer.hpp>

#include "device_floats.hpp"
#include "kernels/textbook.cuh"

static double theoretical_occupancy(int block) {
  warpgauge::gpu::DeviceProperties device{};
  int blocks = 0;
  WARPGAUGE_CALL(GetDeviceProperties, &device, 0);
  WARPGAUGE_CALL(OccupancyMaxActiveBlocksPerMultiprocessor, &blocks, kernels::vector_mul, block, 0);
  // A block of 32 takes a whole wavefront of 64.
  const int warps = (block + device.warpSize - 1) / device.warpSize;
  return 1.0 * blocks * warps * device.warpSize / device.maxThreadsPerMultiProcessor;
}

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  constexpr std::size_t n = 1 << 22;
  const DeviceFloats a = to_device(std::vector<float>(n, 1.5F));
  const DeviceFloats b = to_device(std::vector<float>(n, -3.0F));
  const DeviceFloats product = to_device(std::vector<float>(n));

  int filling_grid = 0;
  int automatic = 0;
  WARPGAUGE_CALL(OccupancyMaxPotentialBlockSize, &filling_grid, &automatic, kernels::vector_mul, 0,
                 0);

  const auto vector_mul = [&](benchmark::State& state) {
    const auto block = static_cast<unsigned>(state.range(0));
    const unsigned grid = warpgauge::grid_size_covering(n, block);
    warpgauge::time(state, [&](warpgauge::gpu::Stream stream) {
      kernels::vector_mul<<<grid, block, 0, stream>>>(a.get(), b.get(), product.get(), n);
    });
    state.counters["occupancy"] = theoretical_occupancy(static_cast<int>(block));
  };
  benchmark::RegisterBenchmark("vector_mul", vector_mul)
      ->ArgName("block")
      ->Arg(32)
      ->Arg(automatic)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks();

  if (to_host(product, n) != std::vector<float>(n, -4.5F))
    throw std::runtime_error("wrong product");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
