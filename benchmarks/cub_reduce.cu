#include <cub/device/device_reduce.cuh>

#include "benchmarks/reduce_case.cuh"

static void cub_reduce(wg::Case& c) {
  const ReduceCase job(c);
  std::size_t bytes = 0;
  WARPGAUGE_CHECK(
      cub::DeviceReduce::Sum(nullptr, bytes, job.values.initial(), job.total.data(), job.n));
  const auto scratch = c.scratch(bytes);
  c.run([=](cudaStream_t stream) mutable {
    return cub::DeviceReduce::Sum(scratch.data(), bytes, job.values.initial(), job.total.data(),
                                  job.n, stream);
  });
}
WARPGAUGE_BENCHMARK(cub_reduce, cub_reduce).workload("n", {1 << 28}).reference_for("tuned_reduce");
