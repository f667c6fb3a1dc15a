// The headers and names of the test programs that CUDA spells differently.
#pragma once

#include <hip/hip_runtime.h>
// These need the one above.
#include <hip/hip_bfloat16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>

using Bfloat = hip_bfloat16;
