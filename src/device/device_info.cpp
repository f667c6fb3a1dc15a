#include "device/device_info.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"

namespace warpgauge::detail {

double peak_bandwidth(const gpu::DeviceProperties& device, double memory_clock_khz) {
  // A Jetson shares the CPU's memory, and the clock and bus width that it reports are not that
  // memory's.
  if (device.integrated != 0) return 0;
  const double transfers_per_second = 2 * 1e3 * memory_clock_khz;
  return transfers_per_second * device.memoryBusWidth / 8;
}

DeviceInfo query_device(int index) {
  if (const std::string reason = missing_driver(); !reason.empty()) throw NoGpuError(reason);
  int count = 0;
  if (const gpu::Error status = WARPGAUGE_RUNTIME(GetDeviceCount)(&count);
      status != gpu::kSuccess) {
    throw NoGpuError(WARPGAUGE_RUNTIME(GetErrorString)(status));
  }
  if (index >= count) {
    throw NoGpuError(
        fmt::format("there is no device {}: {} sees {}", index, gpu::kPlatform, count));
  }
  return describe_device(index);
}

}  // namespace warpgauge::detail
