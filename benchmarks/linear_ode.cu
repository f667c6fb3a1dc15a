#include "benchmarks/references.cuh"
#include "kernels/linear_ode.cuh"

static void linear_ode(wg::Case& c) {
  constexpr std::size_t kOrder = kernels::kOdeOrder;
  constexpr int kSteps = 256;
  const auto n = c.get<std::size_t>("n");
  const auto matrices = c.input<float>(n * kOrder * kOrder);
  const auto start = c.input<float>(n * kOrder);
  const auto end = c.output<float>(n * kOrder);
  c.launch(kernels::linear_ode, c.cover(n), matrices, start, end, n, kSteps);
  c.flops(2.0 * kSteps * static_cast<double>(matrices.size()));
  references::expect_ode_end(c, end, matrices, start, kSteps);
}
WARPGAUGE_BENCHMARK(linear_ode, linear_ode)
    .workload("n", {1 << 19})
    .tune("block", {32, 64, 128, 192, 256, 384, 512, 1024});
