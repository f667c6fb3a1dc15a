#pragma once

namespace kernels {

/// Launch bounds may ask for this many threads on a multiprocessor of the GPU being compiled for.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
constexpr unsigned kResidentThreads = 1024;
#else
constexpr unsigned kResidentThreads = 1536;
#endif

}  // namespace kernels
