#include "device/timing_kernels.hpp"

#include <warpgauge/platform/device.cuh>

#include "device/calls.hpp"
#include "device/coarse_clock.hpp"

namespace warpgauge::detail {
namespace {

/// The steady clock, as the timers see it.
struct Clock {
  std::uint64_t hidden_bits = hidden_clock_bits();

  [[nodiscard]] __device__ std::uint64_t now() const { return gpu::steady_ticks() & ~hidden_bits; }

  /// It ticks every microsecond on older cards; reading on its edge removes that error.
  [[nodiscard]] __device__ std::uint64_t next_tick() const {
    const std::uint64_t start = now();
    std::uint64_t time = start;
    while (time == start) time = now();
    return time;
  }

  [[nodiscard]] __device__ long long cycle_at_next_tick() const {
    static_cast<void>(next_tick());
    return clock64();
  }
};

__global__ void hold(HoldSignals* signals, std::uint64_t ticks_per_microsecond) {
  const std::uint64_t stall_limit = 50'000 * ticks_per_microsecond;
  const std::uint64_t total_limit = 2'000'000 * ticks_per_microsecond;
  // Ends it whatever the clock does. A look at the host's memory takes about a microsecond.
  constexpr unsigned kMostLooks = 4'000'000;
  const std::uint64_t start = gpu::steady_ticks();
  std::uint64_t previous = start;
  std::uint64_t progressed = start;
  std::uint64_t longest_gap = 0;
  unsigned looks = 0;
  for (std::uint32_t seen = 0; seen != HoldSignals::kRelease;) {
    const std::uint64_t time = gpu::steady_ticks();
    const std::uint32_t progress = signals->progress;
    if (progress != seen) progressed = time;
    if (time - previous > longest_gap) longest_gap = time - previous;
    seen = progress;
    previous = time;
    if (time - progressed > stall_limit || time - start > total_limit || ++looks == kMostLooks) {
      signals->expired = 1;
      break;
    }
  }
  signals->longest_gap = longest_gap;
}

__global__ void empty() {}

__global__ void mark_in_trace() {}

__global__ void read_all(uint4* words, std::size_t count) {
  unsigned seen = 0;
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
#pragma unroll 4
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    const uint4 word = words[i];
    seen |= word.x | word.y | word.z | word.w;
  }
  // Never true, but the compiler cannot know, so the loads stay.
  if (seen != 0) words->x = 0;
}

__global__ void probe_clock(ClockReading* reading, std::uint64_t ticks, Clock steady) {
  const std::uint64_t start = steady.next_tick();
  long long cycle = clock64();
  std::uint64_t cycles = 0;
  std::uint64_t time = start;
  std::uint64_t longest_gap = 0;
  std::uint64_t step = ticks;
  while (time - start < ticks) {
    const std::uint64_t next = steady.now();
    const long long next_cycle = clock64();
    if (next - time > longest_gap) longest_gap = next - time;
    if (next != time && next - time < step) step = next - time;
    cycles += gpu::cycles_between(cycle, next_cycle);
    cycle = next_cycle;
    time = next;
  }
  *reading = {cycles, time - start, longest_gap, step};
}

// Each multiprocessor counts its own cycles, so both marks of a round must come from the same one.
__global__ void mark_clock(ClockMark* mark, Clock steady) {
  if (!gpu::on_first_multiprocessor()) return;
  const std::uint64_t time = steady.next_tick();
  *mark = {static_cast<std::uint64_t>(clock64()), time};
}

__global__ void stamp_time(std::uint64_t* stamp, Clock steady) {
  *stamp = steady.now();
}

// Steps of the golden ratio cover a tick evenly, after any number of them.
__global__ void shift_phase(std::uint32_t* phase, Clock steady) {
  constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
  const std::uint64_t own = *phase += kGoldenRatio;
  const long long earlier = steady.cycle_at_next_tick();
  const long long edge = steady.cycle_at_next_tick();
  const std::uint64_t wait = gpu::cycles_between(earlier, edge) * own >> 32;
  while (gpu::cycles_between(edge, clock64()) < wait) {
  }
}

}  // namespace

void queue_hold(HoldSignals* signals, std::uint64_t ticks_per_microsecond, gpu::Stream stream) {
  hold<<<1, 1, 0, stream>>>(signals, ticks_per_microsecond);
  check_launch("the hold kernel");
}

void queue_empty(gpu::Stream stream) {
  empty<<<1, 1, 0, stream>>>();
  check_launch("the control kernel");
}

void queue_read(void* memory, std::size_t bytes, int multiprocessors, gpu::Stream stream) {
  read_all<<<multiprocessors * 4, 512, 0, stream>>>(static_cast<uint4*>(memory),
                                                    bytes / sizeof(uint4));
  check_launch("the cache flush");
}

void queue_clock_probe(ClockReading* reading, std::uint64_t ticks, gpu::Stream stream) {
  probe_clock<<<1, 1, 0, stream>>>(reading, ticks, Clock());
  check_launch("the clock probe");
}

void queue_clock_mark(ClockMark* mark, int multiprocessors, gpu::Stream stream) {
  mark_clock<<<multiprocessors, 1, 0, stream>>>(mark, Clock());
  check_launch("the clock mark");
}

void queue_stamp(std::uint64_t* stamp, gpu::Stream stream) {
  stamp_time<<<1, 1, 0, stream>>>(stamp, Clock());
  check_launch("the time stamp");
}

void queue_phase_shift(std::uint32_t* phase, gpu::Stream stream) {
  shift_phase<<<1, 1, 0, stream>>>(phase, Clock());
  check_launch("the phase shift");
}

void queue_trace_mark(gpu::Stream stream) {
  mark_in_trace<<<1, 1, 0, stream>>>();
  check_launch("the trace's mark");
}

bool is_trace_mark(std::string_view symbol) {
  return symbol.find("mark_in_trace") != std::string_view::npos;
}

}  // namespace warpgauge::detail
