// Benchmarks that go wrong. test_gpu_faults.py says what each must give.

#include <csignal>
#include <cstdio>

#include "fixture_kernels.cuh"
#include "kernels/spin.cuh"

namespace {

__global__ void store(float* where, float value) {
  *where = value;
}

__global__ void __launch_bounds__(64) bounded() {}

WARPGAUGE_BENCHMARK(fault,
                    [](wg::Case& c) {
                      const auto kind = c.get<std::string>("kind");
                      const Doubling job(c);
                      if (kind == "unwritten")
                        return c.launch(twice<float>, {kGrid, kBlock}, job.in, job.out, kCount - 1);
                      if (kind == "own_stream") {
                        return c.run([job, stream = c.once(non_blocking_stream).get()] {
                          job.queue(stream);
                        });
                      }
                      if (kind == "damages_input") c.launch(store, {1, 1}, job.in, 9.0F);
                      job.launch(c);
                      if (kind == "wrong") c.launch(store, {1, 1}, job.out.data() + 4321, 42.5F);
                      if (kind == "illegal") c.launch(store, {1, 1}, nullptr, 0.0F);
                      if (kind == "crash") std::raise(SIGSEGV);
                      if (kind == "throws") throw std::runtime_error("thrown by the body");
                      if (kind == "too_large") c.scratch(2 * c.device().totalGlobalMem);
                      if (kind == "bounds") c.launch(bounded, {1, 128});
                      if (kind == "slow") {
                        std::fputs("slow begins\n", stderr);
                        c.launch(kernels::spin, {1, 1}, 3'000'000'000);
                      }
                    })
    .tune("kind", {"before", "wrong", "unwritten", "own_stream", "damages_input", "between",
                   "illegal", "crash", "throws", "too_large", "bounds", "slow", "after"});

WARPGAUGE_BENCHMARK(oversized,
                    [](wg::Case& c) {
                      const Doubling job(c);
                      if (c.get<std::string>("by") == "launch")
                        return c.launch(twice<float>, c.cover(kCount), job.in, job.out, kCount);
                      c.run([job, block = c.block().x](wg::gpu::Stream stream) {
                        job.queue(stream, block);
                      });
                    })
    .workload("by", {"launch", "callable"})
    .tune("block", {2048, 1024});

WARPGAUGE_BENCHMARK(wrong_in_place, [](wg::Case& c) {
  const auto values = c.inout<float>(kCount, wg::Uniform{1, 2});
  c.launch(twice<float>, {kGrid, kBlock}, values, values, 100);
  c.expect(values, [=](std::size_t i) { return 2 * values.host(i); });
});

// Wrong once, as a race would be, with inputs that another configuration has used.
WARPGAUGE_BENCHMARK(intermittent, [](wg::Case& c) {
  static int calls = 0;
  const Doubling job(c);
  job.launch(c);
  if (c.get("turn") == 2 && calls++ == 0) c.launch(store, {1, 1}, job.out.data() + 7, 42.5F);
}).tune("turn", {1, 2});

// The right answer has the bits of the first poison.
WARPGAUGE_BENCHMARK(expects_poison, [](wg::Case& c) {
  c.launch(bounded, {1, 1});
  c.expect(c.output<int>(1), [](std::size_t /*i*/) { return -1; });
});

}  // namespace
