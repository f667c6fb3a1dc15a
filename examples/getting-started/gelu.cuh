#pragma once

#include <cstddef>

/// The GELU activation in its tanh form, one element per thread.
__global__ void gelu(const float* in, float* out, std::size_t n);
