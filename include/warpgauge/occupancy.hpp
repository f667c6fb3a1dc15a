// Occupancy arithmetic. It needs no GPU, no CUDA library and no Google Benchmark: the two structs
// can come from the runtime, or be filled in by hand.
//
// Every function throws std::invalid_argument for properties that describe no GPU.
#pragma once

#include <warpgauge/platform/cuda_only.hpp>
// Second, so that a build for HIP gets the message above.
#include <driver_types.h>

#include <cstddef>
#include <functional>

#include <warpgauge/grid.hpp>

namespace warpgauge {

/// The resource that allows no more blocks on a multiprocessor.
enum class OccupancyLimit { warps, blocks, registers, shared_memory, barriers };

const char* to_string(OccupancyLimit limit);

struct Occupancy {
  /// 0 when the block cannot launch.
  int blocks_per_multiprocessor;
  /// Resident warps over the multiprocessor's maximum.
  double fraction;
  /// Where several bind at once, the first in OccupancyLimit's order.
  OccupancyLimit limit;
};

/// Whether the GPU is newer than the toolkit that built this library. The functions below then
/// apply the rules of compute capability 9.0 to the GPU's own limits.
bool occupancy_is_estimated(const cudaDeviceProp& device);

Occupancy occupancy_at(const cudaFuncAttributes& kernel, const cudaDeviceProp& device,
                       std::size_t block_size, std::size_t dynamic_shared_bytes = 0);

/// The largest block that reaches the highest occupancy, as cudaOccupancyMaxPotentialBlockSize
/// picks it; 0 when no block can launch.
std::size_t block_size_with_maximum_potential_occupancy(const cudaFuncAttributes& kernel,
                                                        const cudaDeviceProp& device,
                                                        std::size_t dynamic_shared_bytes = 0);

/// The same, for dynamic shared memory that is a function of the block size.
std::size_t block_size_with_maximum_potential_occupancy(
    const cudaFuncAttributes& kernel, const cudaDeviceProp& device,
    const std::function<std::size_t(std::size_t block_size)>& dynamic_shared_bytes);

}  // namespace warpgauge
