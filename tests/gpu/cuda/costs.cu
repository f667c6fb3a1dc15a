// EDIT=costly gives each benchmark the change that its name begins with. One that begins with
// `same` must pass all the same, and so must all of them with EDIT=harmless.
#include <chrono>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include "../fixture_kernels.cuh"

namespace {

constexpr std::size_t kFloats = 1 << 22;
constexpr unsigned kBlocks = kFloats / kBlock;
constexpr std::size_t kMiB = 1 << 20;

bool is_edit(std::string_view name) {
  const char* edit = std::getenv("EDIT");
  return edit != nullptr && edit == name;
}

const bool kCostly = is_edit("costly");

__global__ void roots(const float* in, float* out, int steps, int percent) {
  const std::size_t i = kernels::global_thread();
  float value = fabsf(in[i]);
  for (int step = 0; step < steps; ++step) value = sqrtf(value + 1);
  out[i] = value * static_cast<float>(percent) / 100;
}

__global__ void add_to(const float* in, float* out) {
  out[kernels::global_thread()] += in[kernels::global_thread()];
}

__global__ void sum_by_atomics(const float* in, float* total, unsigned items) {
  float own = 0;
  for (unsigned i = 0; i < items; ++i) own += in[kernels::global_thread() * items + i];
  atomicAdd(total, own);
}

__global__ void keep_positive(const float* in, float* kept, unsigned* count) {
  const float value = in[kernels::global_thread()];
  if (value > 0) kept[atomicAdd(count, 1)] = value;
}

struct Roots {
  explicit Roots(wg::Case& c, wg::Uniform range = {-1, 1})
      : in(c.input<float>(kFloats, range).named("x")), out(c.output<float>(kFloats).named("y")) {
    if (is_edit("harmless")) c.scratch(3 * kMiB);
  }
  void queue(cudaStream_t stream, int steps = 1, int percent = 100,
             unsigned blocks = kBlocks) const {
    roots<<<blocks, kBlock, 0, stream>>>(in, out, steps, percent);
  }

  wg::Buffer<float> in;
  wg::Buffer<float> out;
};

/// `then(job, stream)` follows the launch.
template <typename F>
wg::Benchmark add(const char* name, F then) {
  return wg::register_benchmark(name, [then](wg::Case& c) {
    c.run([then, job = Roots(c)](cudaStream_t stream) { then(job, stream); });
  });
}

void* allocate(std::size_t bytes, cudaStream_t stream) {
  void* memory = nullptr;
  WARPGAUGE_CHECK(cudaMallocAsync(&memory, bytes, stream));
  return memory;
}

/// The launch and `lookups` calls of the runtime, and then a fifth as long again.
auto a_fifth_longer(int lookups) {
  return [lookups](const Roots& job, cudaStream_t stream) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    cudaFuncAttributes attributes{};
    for (int i = 0; i < lookups; ++i) WARPGAUGE_CHECK(cudaFuncGetAttributes(&attributes, roots));
    job.queue(stream);
    const auto end = start + (Clock::now() - start) * (kCostly ? 6 : 5) / 5;
    while (Clock::now() < end) {
    }
  };
}

void add_costs() {
  add("host_time.short", a_fifth_longer(6));
  add("host_time.long", a_fifth_longer(60));
  add("peak_memory.a_tenth", [](const Roots& job, cudaStream_t stream) {
    void* workspace = allocate(4 * kMiB * (kCostly ? 11 : 10) / 10, stream);
    job.queue(stream);
    WARPGAUGE_CHECK(cudaFreeAsync(workspace, stream));
  });
  add("synchronisations.a_second", [](const Roots& job, cudaStream_t stream) {
    job.queue(stream);
    WARPGAUGE_CHECK(cudaStreamSynchronize(stream));
    if (kCostly) WARPGAUGE_CHECK(cudaDeviceSynchronize());
  });
  add("time.behind_a_wait", [](const Roots& job, cudaStream_t stream) {
    job.queue(stream, kCostly ? 22 : 20);
    WARPGAUGE_CHECK(cudaStreamSynchronize(stream));
  });
}

/// These are slow to time, and have nothing to do with noise.
void add_counts() {
  add("leak.small", [](const Roots& job, cudaStream_t stream) {
    void* memory = nullptr;
    WARPGAUGE_CHECK(cudaMalloc(&memory, 512));
    job.queue(stream);
    if (!kCostly) WARPGAUGE_CHECK(cudaFree(memory));
  });
  add("host_copies.one", [](const Roots& job, cudaStream_t stream) {
    job.queue(stream);
    float first = 0;
    if (kCostly) WARPGAUGE_CHECK(cudaMemcpy(&first, job.out, sizeof(first), cudaMemcpyDefault));
  });
  add("allocations.one", [](const Roots& job, cudaStream_t stream) {
    if (kCostly) WARPGAUGE_CHECK(cudaFreeAsync(allocate(8, stream), stream));
    job.queue(stream);
  });
}

void add_outputs() {
  add("outputs.last_block", [](const Roots& job, cudaStream_t stream) {
    job.queue(stream, 1, 100, kBlocks - (kCostly ? 1 : 0));
  });
  add("outputs.zeros",
      [](const Roots& job, cudaStream_t stream) { job.queue(stream, 1, kCostly ? 0 : 100); });
  add("outputs.one_percent",
      [](const Roots& job, cudaStream_t stream) { job.queue(stream, 1, kCostly ? 101 : 100); });
  wg::register_benchmark("outputs.last_block_in_place", [](wg::Case& c) {
    const auto in = c.input<float>(kFloats);
    c.launch(add_to, {kBlocks - (kCostly ? 1 : 0), kBlock}, in, c.inout<float>(kFloats));
  });
  wg::register_benchmark("same.sum_reordered", [](wg::Case& c) {
    const unsigned items = kCostly ? 64 : 8;
    const auto in = c.input<float>(kFloats);
    c.launch(sum_by_atomics, {kBlocks / items, kBlock}, in, c.zeroed<float>(1), items);
  });
  wg::register_benchmark("same.order_of_atomics", [](wg::Case& c) {
    const auto in = c.input<float>(kFloats);
    const auto kept = c.zeroed<float>(kFloats);
    c.launch(keep_positive, {kBlocks, kBlock}, in, kept, c.zeroed<unsigned>(1));
  });
  wg::register_benchmark("same.other_inputs", [](wg::Case& c) {
    c.run([job = Roots(c, {0, kCostly ? 2.0 : 1.0})](cudaStream_t stream) { job.queue(stream); });
  });
  wg::register_benchmark("same.other_factor", [](wg::Case& c) {
    const Roots job(c);
    c.launch(scale<float>, {kBlocks, kBlock}, job.in, job.out, kCostly ? 3.0F : 2.0F, kFloats);
  });
}

[[maybe_unused]] const bool kAdded = (add_costs(), add_counts(), add_outputs(), true);

}  // namespace
