// The types that element_types.cuh reads reals of under 32 bits as.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

namespace warpgauge::detail {

using Bfloat = __nv_bfloat16;
using E4m3 = __nv_fp8_e4m3;
using E5m2 = __nv_fp8_e5m2;

}  // namespace warpgauge::detail
