#include "trace/injected/card.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <stdexcept>

namespace warpgauge::detail {
namespace {

template <typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto function = reinterpret_cast<CUresult (*)(Arguments...)>(
      driver != nullptr ? dlsym(driver, name) : nullptr);
  const CUresult result = function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
  if (result == CUDA_SUCCESS) return;
  throw std::runtime_error(fmt::format("{} gave CUDA error {}", name, static_cast<int>(result)));
}

}  // namespace

cudaDeviceProp properties_of_card(int index) {
  CUdevice device = 0;
  call_driver("cuDeviceGet", &device, index);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    call_driver("cuDeviceGetAttribute", &value, which, device);
    return value;
  };
  cudaDeviceProp card{};
  call_driver("cuDeviceGetName", &card.name[0], static_cast<int>(sizeof(card.name)), device);
  call_driver("cuDeviceGetUuid_v2", &card.uuid, device);
  card.major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  card.minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  card.multiProcessorCount = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  card.warpSize = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  card.maxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  card.maxThreadsPerMultiProcessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  card.maxBlocksPerMultiProcessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  card.regsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  card.regsPerMultiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  card.sharedMemPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  card.sharedMemPerBlockOptin = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  card.sharedMemPerMultiprocessor =
      attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  card.reservedSharedMemPerBlock = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  return card;
}

void wait_for(CUcontext context) {
  call_driver("cuCtxSetCurrent", context);
  call_driver("cuCtxSynchronize");
}

}  // namespace warpgauge::detail
