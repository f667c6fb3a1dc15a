#include "launch/runtime/fake_cuda.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "common/hopper.hpp"

FakeCuda& fake_cuda() {
  thread_local FakeCuda state;
  return state;
}

void* operator new(std::size_t bytes) {
  ++fake_cuda().allocations;
  if (void* memory = std::malloc(bytes == 0 ? 1 : bytes)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

const char* cudaGetErrorName(cudaError_t /*error*/) {
  return "cudaErrorFake";
}
const char* cudaGetErrorString(cudaError_t /*error*/) {
  return "a fake error";
}
cudaError_t cudaGetLastError() {
  return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = fake_cuda().device;
  return cudaSuccess;
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = hopper();
  properties->major -= device;
  std::snprintf(properties->name, sizeof(properties->name), "Fake %d", device);
  return cudaSuccess;
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, cudaJitOption*, void**,
                                unsigned, cudaLibraryOption*, void**, unsigned) {
  *library = static_cast<cudaLibrary_t>(const_cast<void*>(code));
  return cudaSuccess;
}
cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char*) {
  *kernel = reinterpret_cast<cudaKernel_t>(library);
  return cudaSuccess;
}
cudaError_t cudaLibraryUnload(cudaLibrary_t /*library*/) {
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = kernel_with(16);
  attributes->maxThreadsPerBlock = fake_cuda().max_threads_per_block;
  return cudaSuccess;
}
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t, cudaFuncAttribute, int value, int) {
  fake_cuda().shared_bytes_opted_in = value;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  FakeCuda& state = fake_cuda();
  ++state.launches;
  state.kernel = kernel;
  state.grid = grid;
  state.block = block;
  state.shared_bytes = shared_bytes;
  state.stream = stream;
  if (state.on_launch) state.on_launch(arguments);
  return state.launch_result;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  return cudaSuccess;
}
cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  *status =
      fake_cuda().recording_graph ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}
