#include <algorithm>
#include <cub/device/device_reduce.cuh>

#include "benchmarks/references.cuh"
#include "kernels/tuned_reduce.cuh"

namespace {

struct ReduceCase {
  explicit ReduceCase(wg::Case& c)
      : n(c.get<std::size_t>("n")), values(c.input<float>(n)), total(c.output<float>(1)) {
    references::expect_total(c, total, values);
  }

  std::size_t n;
  wg::Buffer<float> values;
  wg::Buffer<float> total;
};

const auto tuned_reduce = [](wg::Case& c, auto vectors) {
  const ReduceCase job(c);
  // One wave: more blocks than fit at once only lengthen the last block's work.
  const cudaDeviceProp& gpu = c.device();
  const unsigned wave = gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / c.block().x);
  const unsigned grid = std::max(1U, std::min(c.cover_items(job.n, 4 * vectors).grid().x, wave));
  const auto block_sums = c.scratch<float>(grid);
  const auto finished = c.scratch<unsigned>(1);
  c.launch(kernels::tuned_reduce<vectors>, {grid, c.block()}, job.values, job.n, block_sums,
           finished, job.total);
};
WARPGAUGE_BENCHMARK(tuned_reduce, tuned_reduce, wg::tune<1, 2, 4, 8>("vectors"))
    .workload("n", {1 << 28})
    .tune("block", wg::doubling(64, 1024))
    .where([](const wg::Parameters& p) { return p.get("block") % kernels::kWarpSize == 0; });

void cub_reduce(wg::Case& c) {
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

}  // namespace
