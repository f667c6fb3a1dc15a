#pragma once

#include <cstddef>

namespace kernels {

/// Adds the keys, all below `bins`, to `counts`. Any grid will do. Each block counts in `bins`
/// words of dynamic shared memory, which is what limits the blocks on a multiprocessor.
__global__ void histogram(const unsigned* keys, std::size_t n, unsigned* counts, unsigned bins);

}  // namespace kernels
