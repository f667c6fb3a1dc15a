#include "device/timing_kernels.hpp"

#include <warpgauge/platform/device.cuh>

#include "device/calls.hpp"

namespace warpgauge::detail {
namespace {

// The clock ticks every microsecond on older cards; reading on its edge removes that error.
__device__ std::uint64_t next_tick() {
  const std::uint64_t start = gpu::steady_ticks();
  std::uint64_t time = start;
  while (time == start) time = gpu::steady_ticks();
  return time;
}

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

__global__ void probe_clock(ClockReading* reading, std::uint64_t ticks) {
  const std::uint64_t start = next_tick();
  long long cycle = clock64();
  std::uint64_t cycles = 0;
  std::uint64_t time = start;
  std::uint64_t longest_gap = 0;
  std::uint64_t step = ticks;
  while (time - start < ticks) {
    const std::uint64_t next = gpu::steady_ticks();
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
__global__ void mark_clock(ClockMark* mark) {
  if (!gpu::on_first_multiprocessor()) return;
  const std::uint64_t time = next_tick();
  *mark = {static_cast<std::uint64_t>(clock64()), time};
}

__global__ void stamp_time(std::uint64_t* stamp) {
  *stamp = gpu::steady_ticks();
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
  probe_clock<<<1, 1, 0, stream>>>(reading, ticks);
  check_launch("the clock probe");
}

void queue_clock_mark(ClockMark* mark, int multiprocessors, gpu::Stream stream) {
  mark_clock<<<multiprocessors, 1, 0, stream>>>(mark);
  check_launch("the clock mark");
}

void queue_stamp(std::uint64_t* stamp, gpu::Stream stream) {
  stamp_time<<<1, 1, 0, stream>>>(stamp);
  check_launch("the time stamp");
}

}  // namespace warpgauge::detail
