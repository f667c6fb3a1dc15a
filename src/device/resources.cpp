#include "device/resources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <warpgauge/cuda_error.hpp>

#include "common/errors.hpp"

namespace warpgauge::detail {

void forget(cudaError_t status) {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
}

void Release::operator()(cudaStream_t stream) const {
  forget(cudaStreamDestroy(stream));
}

void Release::operator()(cudaGraph_t graph) const {
  forget(cudaGraphDestroy(graph));
}

void Release::operator()(cudaGraphExec_t graph) const {
  forget(cudaGraphExecDestroy(graph));
}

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

Stream make_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  WARPGAUGE_CHECK(cudaStreamCreateWithFlags(&stream, flags));
  return Stream(stream);
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  WARPGAUGE_CHECK(cudaMemGetInfo(&free, &total));
  return free;
}

DeviceMemory try_allocate_device(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, std::max<std::size_t>(bytes, 1));
  status == cudaErrorMemoryAllocation ? forget(status) : check(status, "cudaMalloc");
  return DeviceMemory(memory);
}

DeviceMemory allocate_device(std::size_t bytes) {
  if (DeviceMemory memory = try_allocate_device(bytes)) return memory;
  throw NoRoom(fmt::format("does not fit in GPU memory: needs {} MiB more, and {} MiB are free",
                           bytes >> 20, free_device_bytes() >> 20));
}

void* Scratch::at_least(std::size_t bytes) {
  if (bytes > bytes_) {
    memory_ = allocate_device(bytes);
    bytes_ = bytes;
  }
  return memory_.get();
}

PinnedMemory allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  WARPGAUGE_CHECK(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
  return PinnedMemory(memory);
}

}  // namespace warpgauge::detail
