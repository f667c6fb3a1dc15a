// Compiles kernels with NVRTC, through a cache in memory and one on disk, and loads them.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <warpgauge/launch/compile_error.hpp>

#include "launch/compile/signature.hpp"
#include "launch/describe/spec.hpp"

namespace warpgauge::detail {

struct CompiledKernel {
  std::string cubin;  // PTX instead for a GPU newer than NVRTC, or when the options ask for it
  std::string lowered_name;
  std::vector<KernelParameter> parameters;
};

/// `architecture` is 90 for sm_90. Thread-safe: different requests compile side by side, and equal
/// ones once. It needs no GPU and never initialises CUDA. Throws CompileError.
std::shared_ptr<const CompiledKernel> compile(const CompileRequest& request, int architecture);

/// Changes with the source, the headers that it includes, the options and the compiler.
std::string inputs_hash(const CompileRequest& request);

/// Of the contents of the kernel's own headers, wherever they lie and however their lines end.
/// Empty without any. Wisdom files store it, so it must never change.
std::string headers_hash(const KernelSpec& spec);

/// How many kernels this process has compiled, as opposed to found in a cache.
std::size_t compilation_count();

/// Code loaded for every device of its architecture. It needs CUDA 12.8, and throws CudaError.
/// Its launches must have ended before it is destroyed.
class LoadedKernel {
 public:
  explicit LoadedKernel(std::shared_ptr<const CompiledKernel> compiled);

  /// A cudaKernel_t, which cudaLaunchKernel, cudaFuncGetAttributes and cudaFuncSetAttribute take.
  [[nodiscard]] const void* handle() const { return kernel_; }
  [[nodiscard]] cudaKernel_t kernel() const { return kernel_; }
  [[nodiscard]] const CompiledKernel& compiled() const { return *compiled_; }

 private:
  struct Unload {
    void operator()(cudaLibrary_t library) const;
  };

  std::shared_ptr<const CompiledKernel> compiled_;  // the driver may read the cubin lazily
  std::unique_ptr<CUlib_st, Unload> library_;
  cudaKernel_t kernel_ = nullptr;
};

/// Loads each compiled kernel once, and keeps it until the process ends: a stream or a graph may
/// hold a launch for longer than the application holds the kernel. Thread-safe.
const LoadedKernel& load_until_exit(const std::shared_ptr<const CompiledKernel>& compiled);

}  // namespace warpgauge::detail
