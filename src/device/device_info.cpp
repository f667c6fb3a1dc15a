#include "device/device_info.hpp"

#include <fmt/format.h>

#include <fstream>
#include <regex>

#include <warpgauge/cuda_error.hpp>

#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

// As nvidia-smi prints it.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

// The CUDA API tells only which CUDA version the driver supports.
std::string kernel_driver_version() {
  std::ifstream file("/proc/driver/nvidia/version");
  std::string line;
  std::getline(file, line);
  std::smatch version;
  return std::regex_search(line, version, std::regex(R"(\d{3,}\.\d+(\.\d+)?)")) ? version.str()
                                                                                : "unknown";
}

double attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  WARPGAUGE_CHECK(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

}  // namespace

double peak_bandwidth(const cudaDeviceProp& device, double memory_clock_khz) {
  // A Jetson shares the CPU's memory, and the clock and bus width that it reports are not that
  // memory's.
  if (device.integrated != 0) return 0;
  const double transfers_per_second = 2 * 1e3 * memory_clock_khz;
  return transfers_per_second * device.memoryBusWidth / 8;
}

DeviceInfo query_device(int index) {
  int driver = 0;
  WARPGAUGE_CHECK(cudaDriverGetVersion(&driver));
  if (driver == 0) throw NoGpuError("no NVIDIA driver is installed");
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw NoGpuError(cudaGetErrorString(status));
  }
  if (index >= count) {
    throw NoGpuError(fmt::format("there is no device {}: CUDA sees {}", index, count));
  }

  DeviceInfo info;
  WARPGAUGE_CHECK(cudaGetDeviceProperties(&info.properties, index));
  info.uuid = uuid_text(info.properties.uuid);
  info.max_sm_clock_mhz = attribute(cudaDevAttrClockRate, index) / 1e3;
  info.peak_bytes_per_second =
      peak_bandwidth(info.properties, attribute(cudaDevAttrMemoryClockRate, index));
  info.driver_version = kernel_driver_version();
  info.cuda_driver_version = cuda_version_text(driver);
  info.toolkit_version = cuda_version_text(CUDART_VERSION);
  return info;
}

}  // namespace warpgauge::detail
