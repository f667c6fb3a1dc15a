#include "benchmarks/references.cuh"
#include "kernels/transpose.cuh"

static void transpose(wg::Case& c) {
  const auto rows = c.get<std::size_t>("rows");
  const auto columns = c.get<std::size_t>("columns");
  const auto in = c.input<float>(rows * columns);
  const auto out = c.output<float>(rows * columns);
  c.launch(kernels::transpose, c.cover(columns, rows), in, out, rows, columns);
  references::expect_transposed(c, out, in, rows, columns);
}
WARPGAUGE_BENCHMARK(transpose, transpose)
    .workload("rows", {4096})
    .workload("columns", {4096})
    .tune("block_x", wg::doubling(4, 32))
    .tune("block_y", wg::doubling(4, 32));
