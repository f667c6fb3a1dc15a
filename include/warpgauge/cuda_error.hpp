#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace warpgauge {

class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t code, const std::string& during)
      : std::runtime_error(std::string(cudaGetErrorString(code)) + " (" + cudaGetErrorName(code) +
                           ") in " + during),
        code_(code) {}

  [[nodiscard]] cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

inline void check(cudaError_t code, const char* during) {
  if (code != cudaSuccess) throw CudaError(code, during);
}

}  // namespace warpgauge

/// Throws CudaError, naming the call, unless it returns cudaSuccess.
#define WARPGAUGE_CHECK(...) ::warpgauge::check((__VA_ARGS__), #__VA_ARGS__)
