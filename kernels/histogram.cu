#include "kernels/histogram.cuh"

#include "kernels/index.cuh"

namespace kernels {

__global__ void histogram(const unsigned* keys, std::size_t n, unsigned* counts, unsigned bins) {
  extern __shared__ unsigned own_counts[];
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) own_counts[bin] = 0;
  __syncthreads();
  for (std::size_t i = global_thread(); i < n; i += grid_threads())
    atomicAdd(&own_counts[keys[i]], 1);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) {
    if (own_counts[bin] != 0) atomicAdd(&counts[bin], own_counts[bin]);
  }
}

}  // namespace kernels
