#pragma once

#include <warpgauge/occupancy.hpp>

#include "device/operation.hpp"

namespace warpgauge::detail {

inline void add_occupancy(Operation& launch, const cudaDeviceProp& device) {
  cudaFuncAttributes attributes{};
  attributes.numRegs = launch.kernel.registers;
  attributes.sharedSizeBytes = launch.kernel.static_shared_bytes;
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(launch.dynamic_shared_bytes);
  const Occupancy occupancy =
      occupancy_at(attributes, device, volume(launch.block), launch.dynamic_shared_bytes);
  launch.occupancy = occupancy.fraction;
  launch.occupancy_limit = to_string(occupancy.limit);
}

}  // namespace warpgauge::detail
