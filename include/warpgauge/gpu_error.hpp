#pragma once

#include <stdexcept>
#include <string>

#include <warpgauge/platform.hpp>

namespace warpgauge {

/// A failed call of the runtime, which is HIP's in a build for HIP.
class CudaError : public std::runtime_error {
 public:
  CudaError(gpu::Error code, const std::string& during)
      : std::runtime_error(std::string(WARPGAUGE_RUNTIME(GetErrorString)(code)) + " (" +
                           WARPGAUGE_RUNTIME(GetErrorName)(code) + ") in " + during),
        code_(code) {}

  [[nodiscard]] gpu::Error code() const { return code_; }

 private:
  gpu::Error code_;
};

inline void check(gpu::Error code, const char* during) {
  if (code != gpu::kSuccess) throw CudaError(code, during);
}

}  // namespace warpgauge

/// Throws CudaError, naming the call, unless it succeeds.
#define WARPGAUGE_CHECK(...) ::warpgauge::check((__VA_ARGS__), #__VA_ARGS__)

/// WARPGAUGE_CALL(Free, p) is a checked cudaFree(p) or hipFree(p).
#define WARPGAUGE_CALL(name, ...) \
  ::warpgauge::check(WARPGAUGE_RUNTIME(name)(__VA_ARGS__), WARPGAUGE_RUNTIME_PREFIX #name)
