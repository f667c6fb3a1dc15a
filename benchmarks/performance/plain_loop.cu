// What warpgauge is measured against: the usual Google Benchmark loop, with an event on each side
// of one launch. It uses nothing of the harness but its resource owners.

#include <benchmark/benchmark.h>

#include <warpgauge/gpu_error.hpp>

#include "device/content_kernels.hpp"
#include "device/resources.hpp"
#include "kernels/spin.cuh"
#include "kernels/textbook.cuh"

namespace {

namespace detail = warpgauge::detail;

template <typename Launch>
void event_loop(benchmark::State& state, Launch launch) {
  const detail::Event start = detail::make_event();
  const detail::Event stop = detail::make_event();
  launch();
  for (auto _ : state) {
    WARPGAUGE_CHECK(cudaEventRecord(start.get()));
    launch();
    WARPGAUGE_CHECK(cudaEventRecord(stop.get()));
    WARPGAUGE_CHECK(cudaEventSynchronize(stop.get()));
    WARPGAUGE_CHECK(cudaGetLastError());
    float milliseconds = 0;
    WARPGAUGE_CHECK(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
    state.SetIterationTime(milliseconds * 1e-3);
  }
}

void spin(benchmark::State& state) {
  event_loop(state, [&] { kernels::spin<<<1, 1>>>(1000 * state.range(0)); });
}

enum class Textbook { vector_add, reduce_sum, saxpy };

void sweep(benchmark::State& state, Textbook kernel, std::size_t n) {
  const auto block = static_cast<unsigned>(state.range(0));
  const auto grid = static_cast<unsigned>((n + block - 1) / block);
  const detail::DeviceMemory memory = detail::allocate_device(3 * n * sizeof(float));
  detail::queue_random_fill(memory.get(), detail::element_of<float>(), 3 * n, {-1, 1}, 1);
  auto* a = static_cast<float*>(memory.get());
  event_loop(state, [&] {
    switch (kernel) {
      case Textbook::vector_add:
        return kernels::vector_add<<<grid, block>>>(a, a + n, a + 2 * n, n);
      case Textbook::reduce_sum:
        return kernels::reduce_sum<<<grid, block, block * sizeof(float)>>>(a, a + n, n);
      case Textbook::saxpy:
        return kernels::saxpy<<<grid, block>>>(2.5F, a, a + n, n);
    }
  });
}

}  // namespace

#define OVER_BLOCKS ArgName("block")->RangeMultiplier(2)->Range(32, 1024)->UseManualTime()

BENCHMARK(spin)->ArgName("us")->Arg(2)->Arg(5)->Arg(20)->Arg(100)->UseManualTime();
BENCHMARK_CAPTURE(sweep, vector_add, Textbook::vector_add, 10'000'000)->OVER_BLOCKS;
BENCHMARK_CAPTURE(sweep, reduce_sum, Textbook::reduce_sum, 10'000'000)->OVER_BLOCKS;
BENCHMARK_CAPTURE(sweep, saxpy, Textbook::saxpy, 1 << 20)->OVER_BLOCKS;
BENCHMARK_MAIN();
