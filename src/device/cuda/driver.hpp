// The driver's calls that the CUDA runtime has no twin of. They are looked up when first used, so
// that a program still starts, lists its benchmarks and exits 4 where there is no driver.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace warpgauge::detail {

/// Null if the installed driver is too old to have it.
void* driver_function(const char* name);
/// Whether anything in this process has initialised CUDA. A child that is forked then cannot use
/// it.
bool driver_started();
/// Throws CudaError.
void check_driver(CUresult result, const char* during);

}  // namespace warpgauge::detail

/// The driver's function of that name, with its own type.
#define WARPGAUGE_DRIVER(name)                                                            \
  [] {                                                                                    \
    static const auto function =                                                          \
        reinterpret_cast<decltype(&(name))>(::warpgauge::detail::driver_function(#name)); \
    return function;                                                                      \
  }()
