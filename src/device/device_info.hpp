#pragma once

#include <driver_types.h>

#include <string>

namespace warpgauge::detail {

struct DeviceInfo {
  cudaDeviceProp properties{};
  std::string uuid;
  double max_sm_clock_mhz = 0;
  double peak_bytes_per_second = 0;
  std::string driver_version;
  std::string cuda_driver_version;
  std::string toolkit_version;
};

/// Creates no context. Throws NoGpuError.
DeviceInfo query_device(int index);

}  // namespace warpgauge::detail
