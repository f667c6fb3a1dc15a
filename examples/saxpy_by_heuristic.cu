// Launches saxpy with the block that the occupancy heuristic picks, and checks the result.
// It links warpgauge::occupancy alone.

#include <cstdio>
#include <numeric>

#include <warpgauge/occupancy.hpp>

#include "device_floats.hpp"
#include "kernels/textbook.cuh"

int main() try {
  constexpr std::size_t n = 1'000'003;
  std::vector<float> x(n);
  std::iota(x.begin(), x.end(), 0.0F);
  const DeviceFloats device_x = to_device(x);
  const DeviceFloats device_y = to_device(std::vector<float>(n, 1.0F));

  cudaDeviceProp device{};
  cudaFuncAttributes kernel{};
  WARPGAUGE_CHECK(cudaGetDeviceProperties(&device, 0));
  WARPGAUGE_CHECK(cudaFuncGetAttributes(&kernel, kernels::saxpy));
  const std::size_t block = warpgauge::block_size_with_maximum_potential_occupancy(kernel, device);
  const unsigned grid = warpgauge::grid_size_covering(n, block);
  kernels::saxpy<<<grid, block>>>(2.0F, device_x.get(), device_y.get(), n);
  WARPGAUGE_CHECK(cudaGetLastError());

  const std::vector<float> y = to_host(device_y, n);
  for (std::size_t i = 0; i < n; ++i) {
    if (y[i] != 2 * x[i] + 1) {
      std::fprintf(stderr, "y[%zu] is %.9g, expected %.9g\n", i, y[i], 2 * x[i] + 1);
      return 1;
    }
  }
  std::printf("saxpy is right with %u blocks of %zu threads on %s\n", grid, block, device.name);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
