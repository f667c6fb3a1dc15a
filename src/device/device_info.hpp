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

/// Of the GPU's memory, in bytes per second. It is 0 where CUDA's figures do not give it, and rows
/// then have no share of the peak.
double peak_bandwidth(const cudaDeviceProp& device, double memory_clock_khz);

/// Creates no context. Throws NoGpuError.
DeviceInfo query_device(int index);

}  // namespace warpgauge::detail
