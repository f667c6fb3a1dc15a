// The GPU runtime that warpgauge was built for: CUDA, or HIP. A benchmark for one platform uses
// that platform's own names. These serve code that is built for both.
#pragma once

#if defined(WARPGAUGE_HIP) || defined(__HIP__)
#include <warpgauge/platform/hip.hpp>
#else
#include <warpgauge/platform/cuda.hpp>
#endif

namespace warpgauge::gpu {

using Error = WARPGAUGE_RUNTIME(Error_t);
using Event = WARPGAUGE_RUNTIME(Event_t);
using Stream = WARPGAUGE_RUNTIME(Stream_t);
using KernelAttributes = WARPGAUGE_RUNTIME(FuncAttributes);

constexpr Error kSuccess = WARPGAUGE_RUNTIME(Success);
constexpr Error kInvalidValue = WARPGAUGE_RUNTIME(ErrorInvalidValue);

}  // namespace warpgauge::gpu
