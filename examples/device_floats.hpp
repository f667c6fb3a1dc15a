// Device memory for the examples that use no harness.
#pragma once

#include <memory>
#include <vector>

#include <warpgauge/cuda_error.hpp>

using DeviceFloats = std::unique_ptr<float, cudaError_t (*)(void*)>;

inline DeviceFloats to_device(const std::vector<float>& values) {
  void* memory = nullptr;
  const std::size_t bytes = values.size() * sizeof(float);
  WARPGAUGE_CHECK(cudaMalloc(&memory, bytes));
  DeviceFloats owner(static_cast<float*>(memory), cudaFree);
  WARPGAUGE_CHECK(cudaMemcpy(memory, values.data(), bytes, cudaMemcpyHostToDevice));
  return owner;
}

inline std::vector<float> to_host(const DeviceFloats& memory, std::size_t count) {
  std::vector<float> values(count);
  WARPGAUGE_CHECK(
      cudaMemcpy(values.data(), memory.get(), count * sizeof(float), cudaMemcpyDeviceToHost));
  return values;
}
