// A CUDA runtime that runs nothing and notes what it is asked. Device memory is host memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

/// Device 0 is "Fake 0", of compute capability 9.0; device 1 is "Fake 1", of 8.0.
struct FakeCuda {
  int device = 0;
  int max_threads_per_block = 1024;
  bool recording_graph = false;
  cudaError_t launch_result = cudaSuccess;
  /// Stands in for the kernel.
  std::function<void(void** arguments)> on_launch;

  int launches = 0;
  const void* kernel = nullptr;
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
  int shared_bytes_opted_in = 0;
  /// Calls of operator new.
  std::size_t allocations = 0;
};

/// The calling thread's.
FakeCuda& fake_cuda();
