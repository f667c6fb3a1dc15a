#include "device/device_info.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <warpgauge/gpu_error.hpp>

#include "device/cards.hpp"

namespace warpgauge::detail {
namespace {

double attribute(hipDeviceAttribute_t which, int device) {
  int value = 0;
  WARPGAUGE_CHECK(hipDeviceGetAttribute(&value, which, device));
  return value;
}

#ifdef __HIP_PLATFORM_AMD__

constexpr const char* kVendor = "AMD";

bool has_driver() {
  std::error_code absent;
  // The second is the driver under Windows' subsystem for Linux.
  return std::filesystem::exists("/dev/kfd", absent) || std::filesystem::exists("/dev/dxg", absent);
}

void add_vendors_facts(DeviceInfo& info, int index) {
  hipDeviceProp_t& card = info.properties;
  hipUUID uuid{};
  WARPGAUGE_CHECK(hipDeviceGetUuid(&uuid, index));
  info.uuid = amd_uuid(uuid.bytes, card.pciDomainID, card.pciBusID, card.pciDeviceID);
  info.architecture = amd_architecture(card.gcnArchName);
  // The share leaves room on a GPU that has only a little of the CPU's memory.
  info.cache_bytes = std::max<std::size_t>(
      card.l2CacheSize, std::min(amd_cache_bytes(info.architecture), card.totalGlobalMem / 32));
  if (!amd_has_hbm2(info.architecture)) info.peak_bytes_per_second = 0;
  info.driver_version = amd_driver_version();
  // A card that is newer than the system's list of names has none.
  if (card.name[0] == '\0') ("AMD " + info.architecture).copy(card.name, sizeof(card.name) - 1);
}

#else

constexpr const char* kVendor = "NVIDIA";

bool has_driver() {
  int version = 0;
  return hipDriverGetVersion(&version) == hipSuccess && version != 0;
}

void add_vendors_facts(DeviceInfo& info, int index) {
  hipDeviceProp_t& card = info.properties;
  cudaDeviceProp own{};
  check(hipCUDAErrorTohipError(cudaGetDeviceProperties(&own, index)), "cudaGetDeviceProperties");
  info.uuid = nvidia_uuid(own.uuid.bytes);
  info.architecture = fmt::format("sm_{}{}", card.major, card.minor);
  info.cache_bytes = card.l2CacheSize;
  info.driver_version = nvidia_driver_version();
  card.sharedMemPerBlock = own.sharedMemPerBlockOptin;  // all that a block can have, as on AMD
}

#endif

}  // namespace

std::string missing_driver() {
  return has_driver() ? "" : fmt::format("no {} driver is installed", kVendor);
}

DeviceInfo describe_device(int index) {
  DeviceInfo info;
  WARPGAUGE_CHECK(hipGetDeviceProperties(&info.properties, index));
  info.shared_bytes = info.properties.maxSharedMemoryPerMultiProcessor;
  info.max_sm_clock_mhz = attribute(hipDeviceAttributeClockRate, index) / 1e3;
  info.peak_bytes_per_second =
      peak_bandwidth(info.properties, attribute(hipDeviceAttributeMemoryClockRate, index));
  info.toolkit_version = fmt::format("{}.{}", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
  add_vendors_facts(info, index);
  return info;
}

}  // namespace warpgauge::detail
