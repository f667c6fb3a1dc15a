// Device memory for the examples that use no harness.
#pragma once

#include <memory>
#include <vector>

#include <warpgauge/gpu_error.hpp>

using DeviceFloats = std::unique_ptr<float, warpgauge::gpu::Error (*)(void*)>;

inline DeviceFloats to_device(const std::vector<float>& values) {
  void* memory = nullptr;
  const std::size_t bytes = values.size() * sizeof(float);
  WARPGAUGE_CALL(Malloc, &memory, bytes);
  DeviceFloats owner(static_cast<float*>(memory), WARPGAUGE_RUNTIME(Free));
  WARPGAUGE_CALL(Memcpy, memory, values.data(), bytes, WARPGAUGE_RUNTIME(MemcpyHostToDevice));
  return owner;
}

inline std::vector<float> to_host(const DeviceFloats& memory, std::size_t count) {
  std::vector<float> values(count);
  WARPGAUGE_CALL(Memcpy, values.data(), memory.get(), count * sizeof(float),
                 WARPGAUGE_RUNTIME(MemcpyDeviceToHost));
  return values;
}
