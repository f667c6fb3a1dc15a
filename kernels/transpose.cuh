#pragma once

#include <cstddef>

namespace kernels {

/// One element per thread: x runs along the input's columns, y along its rows. A warp's reads want
/// a wide block and its writes a tall one, so the block's shape matters as much as its size.
__global__ void transpose(const float* in, float* out, std::size_t rows, std::size_t columns);

}  // namespace kernels
