#pragma once

#include <cstddef>
#include <string>

#include <warpgauge/platform.hpp>

namespace warpgauge::detail {

struct DeviceInfo {
  gpu::DeviceProperties properties{};
  std::string uuid;
  /// Such as "sm_90" or "gfx90a".
  std::string architecture;
  /// Of one multiprocessor. 0 where the platform does not tell.
  int most_blocks = 0;
  int registers = 0;
  std::size_t shared_bytes = 0;
  /// The largest cache between the multiprocessors and the memory, or more.
  std::size_t cache_bytes = 0;
  double max_sm_clock_mhz = 0;
  double peak_bytes_per_second = 0;
  std::string driver_version;
  /// Empty on HIP.
  std::string cuda_driver_version;
  std::string toolkit_version;
};

/// Of the GPU's memory, in bytes per second. It is 0 where the runtime's figures do not give it,
/// and rows then have no share of the peak.
double peak_bandwidth(const gpu::DeviceProperties& device, double memory_clock_khz);

/// Creates no context. Throws NoGpuError.
DeviceInfo query_device(int index);

/// The platform's part of query_device(): why it has no driver, or nothing, and all but the count.
std::string missing_driver();
DeviceInfo describe_device(int index);

}  // namespace warpgauge::detail
