#include <warpgauge/occupancy.hpp>

#include <cuda_occupancy.h>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

namespace warpgauge {
namespace {

void check(cudaOccError status, const cudaDeviceProp& device) {
  if (status == CUDA_OCC_SUCCESS) return;
  throw std::invalid_argument(
      status == CUDA_OCC_ERROR_UNKNOWN_DEVICE
          ? "occupancy: this toolkit does not know compute capability " +
                std::to_string(device.major) + "." + std::to_string(device.minor)
          : "occupancy: a limit in cudaDeviceProp or cudaFuncAttributes, or the block, is not "
            "positive");
}

// Compute capability 9.0 is the newest that every supported toolkit knows. The ones since hand out
// registers and shared memory in the same units.
constexpr int kStandInMajor = 9;
constexpr std::size_t kStandInMostSharedBytes = std::size_t{228} << 10;

cudaOccDeviceProp properties_of(const cudaDeviceProp& device) {
  cudaOccDeviceProp properties(device);
  if (occupancy_is_estimated(device)) {
    properties.computeMajor = kStandInMajor;
    properties.computeMinor = 0;
    properties.sharedMemPerMultiprocessor =
        std::min(properties.sharedMemPerMultiprocessor, kStandInMostSharedBytes);
  }
  return properties;
}

// A struct that was filled in by hand leaves these at 0, which the runtime never reports: read
// that as "no limit of the kernel's own".
cudaOccFuncAttributes attributes_of(const cudaFuncAttributes& kernel,
                                    const cudaDeviceProp& device) {
  cudaOccFuncAttributes attributes(kernel);
  if (kernel.maxThreadsPerBlock == 0) attributes.maxThreadsPerBlock = device.maxThreadsPerBlock;
  if (kernel.maxDynamicSharedSizeBytes == 0) attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_DEFAULT;
  return attributes;
}

cudaOccDeviceState state_of(const cudaFuncAttributes& kernel) {
  cudaOccDeviceState state;
  // 0 is also what a zeroed struct holds, and the driver treats it as a hint alone.
  if (kernel.preferredShmemCarveout > 0) state.carveoutConfig = kernel.preferredShmemCarveout;
  return state;
}

OccupancyLimit limit_of(unsigned factors) {
  if ((factors & OCC_LIMIT_WARPS) != 0) return OccupancyLimit::warps;
  if ((factors & OCC_LIMIT_BLOCKS) != 0) return OccupancyLimit::blocks;
  if ((factors & OCC_LIMIT_REGISTERS) != 0) return OccupancyLimit::registers;
  if ((factors & OCC_LIMIT_SHARED_MEMORY) != 0) return OccupancyLimit::shared_memory;
  return OccupancyLimit::barriers;
}

}  // namespace

const char* to_string(OccupancyLimit limit) {
  switch (limit) {
    case OccupancyLimit::warps:
      return "warps";
    case OccupancyLimit::blocks:
      return "blocks";
    case OccupancyLimit::registers:
      return "registers";
    case OccupancyLimit::shared_memory:
      return "shared_memory";
    case OccupancyLimit::barriers:
      break;
  }
  return "barriers";
}

bool occupancy_is_estimated(const cudaDeviceProp& device) {
  if (device.major < kStandInMajor) return false;
  const cudaOccDeviceProp properties(device);
  cudaFuncAttributes any_kernel{};
  any_kernel.numRegs = 1;
  const cudaOccFuncAttributes attributes = attributes_of(any_kernel, device);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  return cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state, 1, 0) ==
         CUDA_OCC_ERROR_UNKNOWN_DEVICE;
}

Occupancy occupancy_at(const cudaFuncAttributes& kernel, const cudaDeviceProp& device,
                       std::size_t block_size, std::size_t dynamic_shared_bytes) {
  const cudaOccDeviceProp properties = properties_of(device);
  const cudaOccFuncAttributes attributes = attributes_of(kernel, device);
  const cudaOccDeviceState state = state_of(kernel);
  if (block_size > std::numeric_limits<int>::max() / 2) return {0, 0, OccupancyLimit::warps};
  cudaOccResult result{};
  check(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state,
                                                static_cast<int>(block_size), dynamic_shared_bytes),
        device);
  int blocks = result.activeBlocksPerMultiprocessor;
  OccupancyLimit limit = limit_of(result.limitingFactors);
  // The toolkit takes this limit from a table of its own, which is wrong for a GPU that it lacks.
  if (device.maxBlocksPerMultiProcessor > 0 && blocks > device.maxBlocksPerMultiProcessor) {
    blocks = device.maxBlocksPerMultiProcessor;
    limit = OccupancyLimit::blocks;
  }
  const std::size_t threads =
      blocks * detail::divide_up(block_size, device.warpSize) * device.warpSize;
  return {blocks, static_cast<double>(threads) / device.maxThreadsPerMultiProcessor, limit};
}

std::size_t block_size_with_maximum_potential_occupancy(const cudaFuncAttributes& kernel,
                                                        const cudaDeviceProp& device,
                                                        std::size_t dynamic_shared_bytes) {
  return block_size_with_maximum_potential_occupancy(
      kernel, device, [=](std::size_t /*block_size*/) { return dynamic_shared_bytes; });
}

std::size_t block_size_with_maximum_potential_occupancy(
    const cudaFuncAttributes& kernel, const cudaDeviceProp& device,
    const std::function<std::size_t(std::size_t)>& dynamic_shared_bytes) {
  const cudaOccDeviceProp properties = properties_of(device);
  const cudaOccFuncAttributes attributes = attributes_of(kernel, device);
  const cudaOccDeviceState state = state_of(kernel);
  int grid = 0;
  int block = 0;
  check(cudaOccMaxPotentialOccupancyBlockSizeVariableSMem(&grid, &block, &properties, &attributes,
                                                          &state, dynamic_shared_bytes),
        device);
  return block;
}

}  // namespace warpgauge
