// Memory-bound kernels of 2 to 20 µs, whose time depends most on where their buffers lie.

#include <numeric>

#include <warpgauge/occupancy.hpp>

#include "benchmarks/add_case.cuh"
#include "benchmarks/scorecard/edited_kernels.cuh"

namespace scorecard {
namespace {

constexpr unsigned kBlock = 256;

wg::Shape cover(std::size_t n) {
  return {wg::grid_size_covering(n, kBlock), kBlock};
}

void add_case(wg::Case& c) {
  const AddCase job(c);
  c.launch(add, cover(job.n), job.a, job.b, job.sum, job.n);
}

void total_case(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto values = c.input<int>(n);
  const auto sum = c.zeroed<int>(1);
  c.launch(total, cover(n), values, sum, n);
  c.expect(sum,
           [=](std::size_t /*i*/) { return std::accumulate(values.host(), values.host() + n, 0); });
}

void blur_case(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto values = c.input<float>(n + 2);
  const auto sums = c.output<float>(n);
  c.launch(blur, cover(n), values, sums, n);
  c.expect(sums,
           [=](std::size_t i) { return values.host(i) + values.host(i + 1) + values.host(i + 2); });
}

// Only some programs keep it. Its kernel is the same in all, or two of them would really differ.
WARPGAUGE_BENCHMARK(unrelated, add_case).workload("n", {3'000'000});

WARPGAUGE_BENCHMARK(add_cold, add_case).workload("n", {1 << 18, 1 << 20, 1 << 21});
WARPGAUGE_BENCHMARK(add_hot, add_case)
    .workload("n", {1 << 20, 1 << 21, 3 << 20, 1 << 22})
    .cache(wg::Cache::hot);
WARPGAUGE_BENCHMARK(total_cold, total_case).workload("n", {1 << 17});
WARPGAUGE_BENCHMARK(total_hot, total_case).workload("n", {1 << 18}).cache(wg::Cache::hot);
WARPGAUGE_BENCHMARK(blur_cold, blur_case).workload("n", {1'500'000});
WARPGAUGE_BENCHMARK(blur_hot, blur_case).workload("n", {2'500'000}).cache(wg::Cache::hot);

WARPGAUGE_BENCHMARK(steady, [](wg::Case& c) { c.launch(steady, {1, 1}, 20'000); });
WARPGAUGE_BENCHMARK(racy, [](wg::Case& c) {
  const AddCase job(c);
  c.launch(racy_add, cover(job.n), job.a, job.b, job.sum, job.n);
}).workload("n", {100'001});

}  // namespace
}  // namespace scorecard
