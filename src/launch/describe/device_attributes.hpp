// The properties of a GPU that expressions can read.
#pragma once

#include <cstdint>
#include <string_view>

struct cudaDeviceProp;

namespace warpgauge::detail {

struct DeviceAttributes {
  std::int64_t compute_capability_major = 0;
  std::int64_t compute_capability_minor = 0;
  std::int64_t max_block_dim_x = 0;
  std::int64_t max_block_dim_y = 0;
  std::int64_t max_block_dim_z = 0;
  std::int64_t max_grid_dim_x = 0;
  std::int64_t max_grid_dim_y = 0;
  std::int64_t max_grid_dim_z = 0;
  std::int64_t max_registers_per_block = 0;
  std::int64_t max_registers_per_multiprocessor = 0;
  std::int64_t max_shared_memory_per_block = 0;
  std::int64_t max_shared_memory_per_multiprocessor = 0;
  std::int64_t max_threads_per_block = 0;
  std::int64_t max_threads_per_multiprocessor = 0;
  std::int64_t max_blocks_per_multiprocessor = 0;
  std::int64_t multiprocessor_count = 0;
  std::int64_t warp_size = 0;
};

DeviceAttributes device_attributes(const cudaDeviceProp& properties);

using DeviceField = std::int64_t DeviceAttributes::*;

/// The field for a name such as "WARP_SIZE", or null.
DeviceField device_field(std::string_view name);

}  // namespace warpgauge::detail
