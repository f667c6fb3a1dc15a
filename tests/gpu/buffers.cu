// Kinds of buffers, inputs and references. test_gpu_features.py says what each must give.

#include <unistd.h>

#include <chrono>
#include <numeric>
#include <thread>

#include "fixture_kernels.cuh"

namespace {

__global__ void count_keys(const int* keys, std::size_t n, unsigned* counts) {
  const std::size_t i = kernels::global_thread();
  if (i < n) atomicAdd(&counts[keys[i]], 1);
}

// Only the last block to arrive writes, and nothing sets the counter back.
__global__ void last_block_writes(unsigned* arrived, int* out) {
  if (atomicAdd(arrived, 1) == gridDim.x - 1) *out = 7;
}

__global__ void swap_pairs(const int2* in, int2* out) {
  out[threadIdx.x] = {in[threadIdx.x].y, in[threadIdx.x].x};
}

WARPGAUGE_BENCHMARK(in_place,
                    [](wg::Case& c) {
                      const auto values = c.inout<float>(kCount);
                      c.launch(twice<float>, c.cover(kCount), values, values, kCount);
                      c.expect(values, wg::on_device([=](float* out, wg::gpu::Stream stream) {
                                 twice<<<kGrid, kBlock, 0, stream>>>(values.initial(), out, kCount);
                               }));
                    })
    .tune("block", {64, 1024})
    .cache(wg::Cache::hot);

WARPGAUGE_BENCHMARK(user_filled, [](wg::Case& c) {
  const auto keys =
      c.input<int>(kCount, [](std::size_t /*i*/, wg::Random& random) { return random() % 10; });
  const auto noise = c.input<float>(kCount);
  const auto counts = c.zeroed<unsigned>(10);
  int& references = c.once([] { return 0; });
  c.launch(count_keys, c.cover(kCount), keys, kCount, counts);
  c.expect(counts, wg::on_host([&](unsigned* out) {
             ++references;
             for (std::size_t i = 0; i < kCount; ++i) ++out[keys.host(i)];
           }));
  c.counter("references", references);
  c.counter("key_sum", std::accumulate(keys.host(), keys.host() + kCount, 0));
  c.counter("noise_mean", std::accumulate(noise.host(), noise.host() + kCount, 0.0) / kCount);
}).tune("block", {64, 128, 1024});

WARPGAUGE_BENCHMARK(counter, [](wg::Case& c) {
  const auto kind = c.get<std::string>("kind");
  const auto arrived = kind == "zeroed" ? c.zeroed<unsigned>(1) : c.scratch<unsigned>(1);
  const auto out = c.output<int>(1);
  if (kind == "reset") {
    c.reset([=](wg::gpu::Stream stream) {
      return WARPGAUGE_RUNTIME(MemsetAsync)(arrived.data(), 0, sizeof(unsigned), stream);
    });
  }
  c.launch(last_block_writes, {kGrid, 1}, arrived, out);
  c.expect(out, [](std::size_t /*i*/) { return 7; });
}).workload("kind", {"zeroed", "reset", "forgotten"});

WARPGAUGE_BENCHMARK(tolerance, [](wg::Case& c) {
  const auto in = c.input<float>(kCount, wg::Uniform{1, 2});
  const auto out = c.output<float>(kCount);
  c.launch(twice<float>, {kGrid, kBlock}, in, out, kCount);
  c.expect(
      out, [=](std::size_t i) { return 2.002F * in.host(i); },
      wg::Tolerance{c.get<double>("absolute"), c.get<double>("relative")});
}).workload_list({"absolute", "relative"}, {{0.01, 0}, {0, 0.01}, {0.001, 0}, {0, 0.0005}, {5, 0}});

WARPGAUGE_BENCHMARK(structs, [](wg::Case& c) {
  const auto in = c.input<int2>(32, [](std::size_t i) { return int2{static_cast<int>(i), 1}; });
  const auto out = c.output<int2>(32);
  c.launch(swap_pairs, {1, 32}, in, out);
  c.expect(out, [](std::size_t i) { return int2{1, static_cast<int>(i)}; });
});

// Against advice, the reference depends on a tuning axis.
WARPGAUGE_BENCHMARK(stale_reference, [](wg::Case& c) {
  const auto n = c.get<unsigned>("used");
  const auto keys = c.input<int>(kCount, [](std::size_t /*i*/) { return 0; });
  const auto counts = c.zeroed<unsigned>(1);
  c.launch(count_keys, {kGrid, kBlock}, keys, n, counts);
  c.expect(counts, [=](std::size_t /*i*/) { return n; });
}).tune("used", {5, 6});

WARPGAUGE_BENCHMARK(slow_reference, [](wg::Case& c) {
  const auto arrived = c.zeroed<unsigned>(1);
  const auto out = c.output<int>(1);
  c.launch(last_block_writes, {1, 1}, arrived, out);
  c.expect(out, [](std::size_t /*i*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1200));
    return 7;
  });
});

// With `of_process`, each process has other right answers.
void handed_on(wg::Case& c) {
  constexpr unsigned kMany = 4096 * kBlock;
  const auto factor = static_cast<float>(c.get("of_process") != 0 ? getpid() : 3);
  const auto in = c.input<float>(kMany);
  const auto doubled = c.output<float>(kMany);
  const auto scaled = c.output<float>(kMany);
  c.launch(twice<float>, {kMany / kBlock, kBlock}, in, doubled, kMany);
  c.launch(scale<float>, {kMany / kBlock, kBlock}, in, scaled, factor, kMany);
  int made = 0;
  c.expect(std::tuple(doubled, scaled), wg::on_host([&](float* first, float* second) {
             std::this_thread::sleep_for(std::chrono::milliseconds(50));
             for (unsigned i = 0; i < kMany; ++i) {
               first[i] = 2 * in.host(i);
               second[i] = factor * in.host(i);
             }
             ++made;
           }),
           wg::Tolerance{});
  c.counter("references_made", made);
}
WARPGAUGE_BENCHMARK(handed_on, handed_on).workload("of_process", {0, 1});

}  // namespace
