// Benchmarks that look right at a glance. test_gpu_pitfalls.py says what each must give.

#include "fixture_kernels.cuh"
#include "kernels/spin.cuh"

namespace {

constexpr std::uint64_t kSpinNs = 50'000;

__global__ void store(float* where, float value) {
  *where = value;
}

__device__ unsigned launches;

__global__ void spoil_one_launch(float* out, unsigned which) {
  if (++launches == which) out[7] = 42.5F;
}

__global__ void twice_through(const float* const* in, float* const* out, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  if (i < n) (*out)[i] = 2 * (*in)[i];
}

using Event =
    std::unique_ptr<std::remove_pointer_t<wg::gpu::Event>, wg::gpu::Error (*)(wg::gpu::Event)>;

Event make_event() {
  wg::gpu::Event event = nullptr;
  WARPGAUGE_CALL(EventCreateWithFlags, &event, WARPGAUGE_RUNTIME(EventDisableTiming));
  return {event, WARPGAUGE_RUNTIME(EventDestroy)};
}

WARPGAUGE_BENCHMARK(overrun,
                    [](wg::Case& c) {
                      const Doubling job(c);
                      job.launch(c);
                      const auto& buffer = c.get<std::string>("of") == "input" ? job.in : job.out;
                      c.launch(store, {1, 1}, buffer.data() + c.get("index"), 0.0F);
                    })
    .workload("of", {"input", "output"})
    .tune("index", {-1, 10'007, 10'100});

WARPGAUGE_BENCHMARK(rewrites_input, [](wg::Case& c) {
  const auto values = c.input<float>(kCount);
  c.launch(store, {1, 1}, values.data() + 5, 9.0F);
});

WARPGAUGE_BENCHMARK(wrong_once, [](wg::Case& c) {
  const Doubling job(c);
  const unsigned none = 0;
  WARPGAUGE_CALL(MemcpyToSymbol, static_cast<const void*>(&launches), &none, sizeof(none));
  job.launch(c);
  c.launch(spoil_one_launch, {1, 1}, job.out, 16);
});

WARPGAUGE_BENCHMARK(side_stream, [](wg::Case& c) {
  const auto kind = c.get<std::string>("kind");
  wg::gpu::Stream side = c.once(non_blocking_stream).get();
  wg::gpu::Event event = c.once([] { return make_event(); }).get();
  const auto wait = [event](wg::gpu::Stream waiting, wg::gpu::Stream awaited) {
    WARPGAUGE_CALL(EventRecord, event, awaited);
    WARPGAUGE_CALL(StreamWaitEvent, waiting, event, 0);
  };
  c.run([=](wg::gpu::Stream stream) {
    if (kind == "joined") wait(side, stream);
    if (kind == "partly" || kind == "short") kernels::spin<<<1, 1, 0, stream>>>(2000);
    kernels::spin<<<1, 1, 0, side>>>(kind == "short" ? 12'000 : kSpinNs);
    if (kind == "joined" || kind == "unforked") wait(stream, side);
  });
}).workload("kind", {"alone", "partly", "short", "unforked", "joined"});

// The graph spins for as long as the first configuration that made it asked.
WARPGAUGE_BENCHMARK(kept_graph, [](wg::Case& c) {
  const auto nanoseconds = 1000 * c.get<std::uint64_t>("us");
  WARPGAUGE_RUNTIME(GraphExec_t)
  graph = c.once([=] {
             const Stream stream = non_blocking_stream();
             WARPGAUGE_RUNTIME(Graph_t) captured = nullptr;
             WARPGAUGE_CALL(StreamBeginCapture, stream.get(),
                            WARPGAUGE_RUNTIME(StreamCaptureModeGlobal));
             kernels::spin<<<1, 1, 0, stream.get()>>>(nanoseconds);
             WARPGAUGE_CALL(StreamEndCapture, stream.get(), &captured);
             WARPGAUGE_RUNTIME(GraphExec_t) made = nullptr;
             WARPGAUGE_CALL(GraphInstantiateWithFlags, &made, captured, 0);
             WARPGAUGE_CALL(GraphDestroy, captured);
             return std::unique_ptr<std::remove_pointer_t<WARPGAUGE_RUNTIME(GraphExec_t)>,
                                    wg::gpu::Error (*)(WARPGAUGE_RUNTIME(GraphExec_t))>(
                 made, WARPGAUGE_RUNTIME(GraphExecDestroy));
           }).get();
  c.run([=](wg::gpu::Stream stream) { return WARPGAUGE_RUNTIME(GraphLaunch)(graph, stream); });
}).tune("us", {20, 200});

WARPGAUGE_BENCHMARK(many_streams, [](wg::Case& c) {
  for (int i = 0; i < 12; ++i) kernels::spin<<<1, 1, 0, non_blocking_stream().get()>>>(0);
  c.launch(kernels::spin, {1, 1}, 2000);
});

WARPGAUGE_BENCHMARK(many_callables, [](wg::Case& c) {
  c.run([](wg::gpu::Stream stream) { kernels::spin<<<1, 1, 0, stream>>>(2000); });
}).workload("turn", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});

WARPGAUGE_BENCHMARK(kept_handle, [](wg::Case& c) {
  static int made = 0;
  c.counter("made", c.once([] { return ++made; }));
  c.launch(kernels::spin, {1, 1}, 2000);
}).tune("turn", {1, 2});

WARPGAUGE_BENCHMARK(raw_pointers,
                    [](wg::Case& c) {
                      const auto in = c.input<float>(kCount);
                      const auto out = c.output<float>(kCount);
                      const auto in_table =
                          c.input<const float*>(1, [=](std::size_t /*i*/) { return in.data(); });
                      const auto out_table =
                          c.input<float*>(1, [=](std::size_t /*i*/) { return out.data(); });
                      c.launch(twice_through, c.cover(kCount), in_table, out_table, kCount);
                      c.expect(out, [=](std::size_t i) { return 2 * in.host(i); });
                    })
    .tune("block", {128, 256})
    .no_heuristic();

WARPGAUGE_BENCHMARK(distance, [](wg::Case& c) {
  const auto first = reinterpret_cast<std::intptr_t>(c.scratch(4 << 20).data());
  const auto second = reinterpret_cast<std::intptr_t>(c.scratch(4 << 20).data());
  c.counter("bytes", static_cast<double>(second - first));
  c.launch(kernels::spin, {1, 1}, 2000);
});

// Leaves less free than the harness would like for varying the placement.
WARPGAUGE_BENCHMARK(fills_the_card, [](wg::Case& c) {
  constexpr std::size_t kContextAndFlushBytes = std::size_t{850} << 20;
  c.scratch(c.device().totalGlobalMem - kContextAndFlushBytes);
  Doubling(c).launch(c);
});

}  // namespace
