#pragma once

#include <cstddef>

/// y = a × x, one element per thread.
__global__ void scale(float a, const float* x, float* y, std::size_t n);
