#pragma once

#include <cstddef>

namespace kernels {

/// Calls f(out[i], in[i]...) for each i below n, as thrust::for_each does over zipped ranges.
/// Launch ceil(n / (block × Items)) blocks.
///
/// The output must not overlap the inputs. They are then loaded as read-only, so all of a thread's
/// loads can start before its first store, which is what makes more items per thread pay.
template <int Items, typename F, typename Out, typename... In>
__global__ void for_each(std::size_t n, F f, Out* out, const In*... in) {
  const std::size_t tile = std::size_t{blockDim.x} * Items;
  const std::size_t first = blockIdx.x * tile + threadIdx.x;
  if ((blockIdx.x + std::size_t{1}) * tile <= n) {
#pragma unroll
    for (unsigned item = 0; item < Items; ++item) {
      const std::size_t i = first + item * blockDim.x;
      f(out[i], __ldg(in + i)...);
    }
  } else {
#pragma unroll 1
    for (std::size_t i = first; i < n; i += blockDim.x) f(out[i], in[i]...);
  }
}

struct AddInto {
  __host__ __device__ void operator()(float& sum, float a, float b) const { sum = a + b; }
};

}  // namespace kernels
