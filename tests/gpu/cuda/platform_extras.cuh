// The headers and names of the test programs that HIP spells differently.
#pragma once

#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

using Bfloat = __nv_bfloat16;
