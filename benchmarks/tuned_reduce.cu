#include <algorithm>

#include "benchmarks/reduce_case.cuh"
#include "kernels/tuned_reduce.cuh"

static const auto tuned_reduce = [](wg::Case& c, auto vectors) {
  const auto& gpu = c.device();
  if (c.block().x % gpu.warpSize != 0) wg::Case::skip("the block must be whole warps");
  const ReduceCase job(c);
  // One wave: more blocks than fit at once only lengthen the last block's work.
  const unsigned wave = gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / c.block().x);
  const unsigned grid = std::max(1U, std::min(c.cover_items(job.n, 4 * vectors).grid().x, wave));
  const auto block_sums = c.scratch<float>(grid);
  const auto finished = c.scratch<unsigned>(1);
  c.launch(kernels::tuned_reduce<vectors>, {grid, c.block()}, job.values, job.n, block_sums,
           finished, job.total);
};
WARPGAUGE_BENCHMARK(tuned_reduce, tuned_reduce, wg::tune<1, 2, 4, 8>("vectors"))
    .workload("n", {1 << 28})
    .tune("block", wg::doubling(64, 1024));
