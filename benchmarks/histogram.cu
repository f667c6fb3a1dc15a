#include "benchmarks/references.cuh"
#include "kernels/histogram.cuh"

static void histogram(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto bins = c.get<unsigned>("bins");
  const auto keys = c.input<unsigned>(n, wg::Uniform{0, static_cast<double>(bins)});
  const auto counts = c.zeroed<unsigned>(bins);
  // Whole waves, whether one, two or three blocks fit on a multiprocessor.
  const wg::Shape shape(6 * c.device().multiProcessorCount, c.block());
  c.launch(kernels::histogram, shape.shared(bins * sizeof(unsigned)), keys, n, counts, bins);
  c.items(static_cast<double>(n));
  references::expect_counts(c, counts, keys);
}
WARPGAUGE_BENCHMARK(histogram, histogram)
    .workload("n", {1 << 26})
    .workload("bins", {16384})
    .tune("block", {64, 128, 256, 512, 640, 768, 1024});
