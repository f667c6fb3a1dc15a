// The types that element_types.cuh reads reals of under 32 bits as.
#pragma once

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>

#include <cstdint>

namespace warpgauge::detail {

using Bfloat = hip_bfloat16;
// No type has these encodings on HIP.
using E4m3 = std::uint8_t;
using E5m2 = std::uint8_t;

}  // namespace warpgauge::detail
