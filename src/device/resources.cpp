#include "device/resources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <warpgauge/cuda_error.hpp>

#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

// Releasing fails only once the context is lost, and the fault that lost it is reported already.
void forget(cudaError_t status) {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
}

}  // namespace

void Release::operator()(cudaEvent_t event) const {
  forget(cudaEventDestroy(event));
}

void ReleaseDevice::operator()(void* memory) const {
  forget(cudaFree(memory));
}

void ReleasePinned::operator()(void* memory) const {
  forget(cudaFreeHost(memory));
}

Event make_event() {
  cudaEvent_t event = nullptr;
  WARPGAUGE_CHECK(cudaEventCreate(&event));
  return Event(event);
}

DeviceMemory allocate_device(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, std::max<std::size_t>(bytes, 1));
  if (status == cudaErrorMemoryAllocation) {
    forget(status);
    std::size_t free = 0;
    std::size_t total = 0;
    WARPGAUGE_CHECK(cudaMemGetInfo(&free, &total));
    throw Skip(
        fmt::format("does not fit in GPU memory: needs {} MiB more, and {} of {} MiB are free",
                    bytes >> 20, free >> 20, total >> 20));
  }
  check(status, "cudaMalloc");
  return DeviceMemory(memory);
}

PinnedMemory allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  WARPGAUGE_CHECK(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
  return PinnedMemory(memory);
}

}  // namespace warpgauge::detail
