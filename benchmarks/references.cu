#include "benchmarks/references.cuh"

#include <algorithm>
#include <cmath>

#include "kernels/index.cuh"
#include "kernels/linear_ode.cuh"

namespace references {
namespace {

template <typename F>
__global__ void each_index(std::size_t n, F f) {
  for (std::size_t i = kernels::global_thread(); i < n; i += kernels::grid_threads()) f(i);
}

template <typename F>
void for_indices(std::size_t n, wg::gpu::Stream stream, F f) {
  each_index<<<4096, 128, 0, stream>>>(n, f);
  WARPGAUGE_CHECK(WARPGAUGE_RUNTIME(GetLastError)());
}

template <typename In, typename Out>
void sum_chunks(const In* values, std::size_t n, std::size_t chunk, Out* sums, std::size_t count,
                wg::gpu::Stream stream) {
  for_indices(count, stream, [=] __device__(std::size_t k) {
    double sum = 0;
    for (std::size_t i = k * chunk; i < n && i < (k + 1) * chunk; ++i) sum += values[i];
    sums[k] = static_cast<Out>(sum);
  });
}

}  // namespace

void expect_sum(wg::Case& c, Floats sum, Floats a, Floats b) {
  const auto add = [=](float* out, wg::gpu::Stream stream) {
    for_indices(a.size(), stream, [out, x = a.data(), y = b.data()] __device__(std::size_t i) {
      out[i] = x[i] + y[i];
    });
  };
  c.expect(sum, wg::on_device(add), wg::Tolerance{});
}

void expect_chunk_sums(wg::Case& c, Floats sums, Floats values, std::size_t chunk) {
  c.expect(sums, wg::on_device([=](float* out, wg::gpu::Stream stream) {
             sum_chunks(values.data(), values.size(), chunk, out, sums.size(), stream);
           }));
}

void expect_total(wg::Case& c, Floats total, Floats values) {
  constexpr std::size_t kChunk = 8192;
  const auto partial = c.scratch<double>(values.size() / kChunk + 1);
  const auto add_up = [=](float* out, wg::gpu::Stream stream) {
    sum_chunks(values.data(), values.size(), kChunk, partial.data(), partial.size(), stream);
    sum_chunks(partial.data(), partial.size(), partial.size(), out, 1, stream);
  };
  // Rounding errors add up like a random walk. This bound still catches most single lost values.
  const double rounding = 5e-6 * std::sqrt(static_cast<double>(values.size()));
  c.expect(total, wg::on_device(add_up), wg::Tolerance{rounding, 0});
}

void expect_ode_end(wg::Case& c, Floats end, Floats matrices, Floats start, int steps) {
  constexpr int kOrder = kernels::kOdeOrder;
  const std::size_t n = start.size() / kOrder;
  const auto integrate = [=](float* out, wg::gpu::Stream stream) {
    const float* a = matrices;
    const float* x0 = start;
    for_indices(n, stream, [=] __device__(std::size_t i) {
      double x[kOrder];
      for (int r = 0; r < kOrder; ++r) x[r] = x0[r * n + i];
      const double dt = 1.0 / steps;
      for (int step = 0; step < steps; ++step) {
        double slope[kOrder] = {};
        for (int e = 0; e < kOrder * kOrder; ++e) slope[e / kOrder] += a[e * n + i] * x[e % kOrder];
        for (int r = 0; r < kOrder; ++r) x[r] += dt * slope[r];
      }
      for (int r = 0; r < kOrder; ++r) out[r * n + i] = static_cast<float>(x[r]);
    });
  };
  c.expect(end, wg::on_device(integrate), wg::Tolerance{2e-4, 1e-4});
}

void expect_counts(wg::Case& c, wg::Buffer<unsigned> counts, wg::Buffer<unsigned> keys) {
  c.expect(counts, wg::on_device([=](unsigned* out, wg::gpu::Stream stream) {
             const unsigned* key = keys;
             for_indices(keys.size(), stream,
                         [=] __device__(std::size_t i) { atomicAdd(&out[key[i]], 1); });
           }));
}

void expect_transposed(wg::Case& c, Floats out, Floats in, std::size_t rows, std::size_t columns) {
  const auto gather = [=](float* to, wg::gpu::Stream stream) {
    const float* from = in;
    for_indices(in.size(), stream,
                [=] __device__(std::size_t i) { to[i] = from[i % rows * columns + i / rows]; });
  };
  c.expect(out, wg::on_device(gather), wg::Tolerance{});
}

}  // namespace references
