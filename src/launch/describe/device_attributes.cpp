#include "launch/describe/device_attributes.hpp"

#include <driver_types.h>

#include <utility>

namespace warpgauge::detail {

DeviceAttributes device_attributes(const cudaDeviceProp& properties) {
  DeviceAttributes device;
  device.compute_capability_major = properties.major;
  device.compute_capability_minor = properties.minor;
  device.max_block_dim_x = properties.maxThreadsDim[0];
  device.max_block_dim_y = properties.maxThreadsDim[1];
  device.max_block_dim_z = properties.maxThreadsDim[2];
  device.max_grid_dim_x = properties.maxGridSize[0];
  device.max_grid_dim_y = properties.maxGridSize[1];
  device.max_grid_dim_z = properties.maxGridSize[2];
  device.max_registers_per_block = properties.regsPerBlock;
  device.max_registers_per_multiprocessor = properties.regsPerMultiprocessor;
  device.max_shared_memory_per_block = static_cast<std::int64_t>(properties.sharedMemPerBlock);
  device.max_shared_memory_per_multiprocessor =
      static_cast<std::int64_t>(properties.sharedMemPerMultiprocessor);
  device.max_threads_per_block = properties.maxThreadsPerBlock;
  device.max_threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor;
  device.max_blocks_per_multiprocessor = properties.maxBlocksPerMultiProcessor;
  device.multiprocessor_count = properties.multiProcessorCount;
  device.warp_size = properties.warpSize;
  return device;
}

DeviceField device_field(std::string_view name) {
  static constexpr std::pair<std::string_view, DeviceField> kFields[] = {
      {"COMPUTE_CAPABILITY_MAJOR", &DeviceAttributes::compute_capability_major},
      {"COMPUTE_CAPABILITY_MINOR", &DeviceAttributes::compute_capability_minor},
      {"MAX_BLOCK_DIM_X", &DeviceAttributes::max_block_dim_x},
      {"MAX_BLOCK_DIM_Y", &DeviceAttributes::max_block_dim_y},
      {"MAX_BLOCK_DIM_Z", &DeviceAttributes::max_block_dim_z},
      {"MAX_GRID_DIM_X", &DeviceAttributes::max_grid_dim_x},
      {"MAX_GRID_DIM_Y", &DeviceAttributes::max_grid_dim_y},
      {"MAX_GRID_DIM_Z", &DeviceAttributes::max_grid_dim_z},
      {"MAX_REGISTERS_PER_BLOCK", &DeviceAttributes::max_registers_per_block},
      {"MAX_REGISTERS_PER_MULTIPROCESSOR", &DeviceAttributes::max_registers_per_multiprocessor},
      {"MAX_SHARED_MEMORY_PER_BLOCK", &DeviceAttributes::max_shared_memory_per_block},
      {"MAX_SHARED_MEMORY_PER_MULTIPROCESSOR",
       &DeviceAttributes::max_shared_memory_per_multiprocessor},
      {"MAX_THREADS_PER_BLOCK", &DeviceAttributes::max_threads_per_block},
      {"MAX_THREADS_PER_MULTIPROCESSOR", &DeviceAttributes::max_threads_per_multiprocessor},
      {"MAX_BLOCKS_PER_MULTIPROCESSOR", &DeviceAttributes::max_blocks_per_multiprocessor},
      {"MULTIPROCESSOR_COUNT", &DeviceAttributes::multiprocessor_count},
      {"WARP_SIZE", &DeviceAttributes::warp_size},
  };
  for (const auto& [known, field] : kFields) {
    if (known == name) return field;
  }
  return nullptr;
}

}  // namespace warpgauge::detail
