#include "device/device_info.hpp"

#include <fmt/format.h>

#include <warpgauge/gpu_error.hpp>

#include "device/cards.hpp"

namespace warpgauge::detail {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  WARPGAUGE_CHECK(cudaDriverGetVersion(&version));
  return version;
}

double attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  WARPGAUGE_CHECK(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

}  // namespace

std::string missing_driver() {
  return driver_version() == 0 ? "no NVIDIA driver is installed" : "";
}

DeviceInfo describe_device(int index) {
  DeviceInfo info;
  cudaDeviceProp& card = info.properties;
  WARPGAUGE_CHECK(cudaGetDeviceProperties(&card, index));
  info.uuid = nvidia_uuid(card.uuid.bytes);
  info.architecture = fmt::format("sm_{}{}", card.major, card.minor);
  info.most_blocks = card.maxBlocksPerMultiProcessor;
  info.registers = card.regsPerMultiprocessor;
  info.shared_bytes = card.sharedMemPerMultiprocessor;
  info.cache_bytes = card.l2CacheSize;
  info.max_sm_clock_mhz = attribute(cudaDevAttrClockRate, index) / 1e3;
  info.peak_bytes_per_second = peak_bandwidth(card, attribute(cudaDevAttrMemoryClockRate, index));
  info.driver_version = nvidia_driver_version();
  info.cuda_driver_version = version_text(driver_version());
  info.toolkit_version = version_text(CUDART_VERSION);
  return info;
}

}  // namespace warpgauge::detail
