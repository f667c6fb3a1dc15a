// Ways to launch and sweep. test_gpu_features.py says what each must give.

#include <benchmark/benchmark.h>
#include <platform_extras.cuh>

#include <warpgauge/timer.hpp>

#include "fixture_kernels.cuh"
#include "kernels/spin.cuh"

namespace {

constexpr std::uint64_t kSpinNs = 50'000;

__global__ void number_cells(unsigned* cells, uint3 size) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
  const unsigned i = (z * size.y + y) * size.x + x;
  if (x < size.x && y < size.y && z < size.z) cells[i] = i;
}

// Goes through the far end of its shared memory.
__global__ void twice_staged(const float* in, float* out, std::size_t n,
                             unsigned floats_per_thread) {
  extern __shared__ float stage[];
  const std::size_t i = kernels::global_thread();
  volatile float& own = stage[(threadIdx.x + 1) * floats_per_thread - 1];
  own = i < n ? in[i] : 0;
  if (i < n) out[i] = 2 * own;
}

template <int Rows, int Columns>
__global__ void twice_tiled(const float* in, float* out, std::size_t n) {
  static_assert(Rows * Columns <= 8, "a restriction must keep this from being compiled");
  const std::size_t first = kernels::global_thread() * Rows * Columns;
  for (std::size_t i = first; i < n && i < first + Rows * Columns; ++i) out[i] = 2 * in[i];
}

const auto tiled = [](wg::Case& c, auto rows, auto columns) {
  const Doubling job(c);
  c.launch(twice_tiled<rows, columns>, c.cover_items(kCount, rows * columns), job.in, job.out,
           kCount);
};

WARPGAUGE_BENCHMARK(restricted, tiled, wg::tune<1, 4>("rows"), wg::tune<2, 8>("columns"),
                    wg::where([](auto rows, auto columns) { return rows * columns <= 8; }))
    .tune("block", {1024});
WARPGAUGE_BENCHMARK(listed, tiled, wg::tune_list<wg::Row<2, 2>, wg::Row<8, 1>>("rows", "columns"))
    .tune("block", {1024});

WARPGAUGE_BENCHMARK(
    typed,
    [](wg::Case& c, auto type) {
      using T = wg::type_of<decltype(type)>;
      const auto in = c.input<T>(kCount);
      const auto out = c.output<T>(kCount);
      c.launch(twice<T>, {kGrid, kBlock}, in, out, kCount);
      c.expect(out, [=](std::size_t i) { return in.host(i) + in.host(i); });
    },
    wg::workload<float, double, __half, Bfloat, std::uint8_t, int, std::int64_t>("type"));

WARPGAUGE_BENCHMARK(three_dimensions, [](wg::Case& c) {
  const uint3 size{37, 21, 11};
  const auto cells = c.output<unsigned>(size.x * size.y * size.z);
  c.launch(number_cells, c.cover(size.x, size.y, size.z), cells, size);
  c.expect(cells, [](std::size_t i) { return i; });
}).tune_list({"block_x", "block_y", "block_z"}, {{8, 4, 2}, {2, 2, 128}});

WARPGAUGE_BENCHMARK(large_shared, [](wg::Case& c) {
  const Doubling job(c);
  c.launch(twice_staged, c.cover(kCount).shared_per_thread(112 * sizeof(float)), job.in, job.out,
           kCount, 112);
}).tune("block", {128, 32, 1024});

WARPGAUGE_BENCHMARK(several_kernels, [](wg::Case& c) {
  c.launch(kernels::spin, {1, 1}, kSpinNs);
  c.run([](wg::gpu::Stream stream) { kernels::spin<<<1, 1, 0, stream>>>(kSpinNs); });
});

WARPGAUGE_BENCHMARK(default_stream, [](wg::Case& c) {
  const Doubling job(c);
  const bool per_thread = c.get<std::string>("kind") == "per_thread";
  c.run([=] {
    kernels::spin<<<1, 1, 0, per_thread ? WARPGAUGE_RUNTIME(StreamPerThread) : nullptr>>>(kSpinNs);
    job.queue(per_thread ? WARPGAUGE_RUNTIME(StreamPerThread) : nullptr);
  });
}).workload("kind", {"legacy", "per_thread"});

WARPGAUGE_BENCHMARK(described, [](wg::Case& c) {
  const Doubling job(c);
  c.describe(twice<float>, c.cover(kCount));
  c.run([=, block = c.block().x](wg::gpu::Stream stream) { job.queue(stream, block); });
}).tune("block", {64});

WARPGAUGE_BENCHMARK(synchronises, [](wg::Case& c) {
  const Doubling job(c);
  c.run([=](wg::gpu::Stream stream) {
    job.queue(stream);
    return WARPGAUGE_RUNTIME(StreamSynchronize)(stream);
  });
});

WARPGAUGE_BENCHMARK(many_launches, [](wg::Case& c) {
  const Doubling job(c);
  c.run([=, launches = c.get("launches")](wg::gpu::Stream stream) {
    for (int i = 0; i < launches; ++i) job.queue(stream);
  });
}).workload("launches", {100, 5000});

WARPGAUGE_BENCHMARK(instant, [](wg::Case& c) { c.launch(kernels::spin, {1, 1}, 0); });
WARPGAUGE_BENCHMARK(two_seconds,
                    [](wg::Case& c) { c.launch(kernels::spin, {1, 1}, 2'000'000'000); });

void adopted_timer(benchmark::State& state) {
  wg::time(state, [] { kernels::spin<<<1, 1>>>(kSpinNs); });
}
BENCHMARK(adopted_timer)->UseManualTime()->Unit(benchmark::kMicrosecond);

}  // namespace
