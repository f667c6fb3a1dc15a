#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/zip_function.h>

#include "benchmarks/add_case.cuh"
#include "kernels/for_each.cuh"

// The functor and the ranges of for_each.cu.
static void thrust_for_each(wg::Case& c) {
  const AddCase add(c);
  c.run([=](cudaStream_t stream) {
    const auto first = thrust::make_zip_iterator(add.sum.data(), add.a.initial(), add.b.initial());
    thrust::for_each(thrust::cuda::par_nosync.on(stream), first, first + add.n,
                     thrust::make_zip_function(kernels::AddInto{}));
  });
}
WARPGAUGE_BENCHMARK(thrust_for_each, thrust_for_each)
    .workload("n", {1 << 28})
    .reference_for("for_each");

// Thrust with our read-only loads, which separates what they gain from what tuning gains.
struct AddReadOnly {
  __device__ void operator()(std::size_t i) const { sum[i] = __ldg(a + i) + __ldg(b + i); }
  const float* a;
  const float* b;
  float* sum;
};

static void thrust_read_only(wg::Case& c) {
  const AddCase add(c);
  c.run([=](cudaStream_t stream) {
    thrust::for_each_n(thrust::cuda::par_nosync.on(stream),
                       thrust::counting_iterator<std::size_t>(0), add.n,
                       AddReadOnly{add.a, add.b, add.sum});
  });
}
WARPGAUGE_BENCHMARK(thrust_read_only, thrust_read_only)
    .workload("n", {1 << 28})
    .reference_for("for_each");
