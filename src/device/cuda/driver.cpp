#include "device/cuda/driver.hpp"

#include <dlfcn.h>

#include <warpgauge/gpu_error.hpp>

#include "device/all_streams.hpp"

namespace warpgauge::detail {
namespace {

// Declared here, because toolkits before 12.5 lack them and a newer driver still has them.
using ContextEventCall = CUresult (*)(CUcontext, CUevent);

void call_in_context(const char* name, cudaEvent_t event) {
  CUcontext context = nullptr;
  check_driver(WARPGAUGE_DRIVER(cuCtxGetCurrent)(&context), "cuCtxGetCurrent");
  check_driver(reinterpret_cast<ContextEventCall>(driver_function(name))(context, event), name);
}

}  // namespace

// Not cudaGetDriverEntryPoint, which may create the context that Placement must come before.
void* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

bool driver_started() {
  const auto count_devices = WARPGAUGE_DRIVER(cuDeviceGetCount);
  int count = 0;
  return count_devices != nullptr && count_devices(&count) == CUDA_SUCCESS;
}

void check_driver(CUresult result, const char* during) {
  check(static_cast<cudaError_t>(result), during);  // the two sets of codes agree
}

void make_all_streams_wait(cudaEvent_t event) {
  call_in_context("cuCtxWaitEvent", event);
}

void record_all_streams(cudaEvent_t event) {
  call_in_context("cuCtxRecordEvent", event);
}

bool can_join_streams() {
  return driver_function("cuCtxRecordEvent") != nullptr;
}

}  // namespace warpgauge::detail
