#include "device/timing_kernels.hpp"

#include <warpgauge/cuda_error.hpp>

namespace warpgauge::detail {
namespace {

__device__ std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

// The global timer ticks every microsecond on older cards; reading on its edge removes that error.
__device__ std::uint64_t next_tick_ns() {
  const std::uint64_t start = now_ns();
  std::uint64_t time = start;
  while (time == start) time = now_ns();
  return time;
}

__global__ void hold(HoldSignals* signals) {
  constexpr std::uint64_t kStallLimitNs = 50'000'000;
  constexpr std::uint64_t kTotalLimitNs = 2'000'000'000;
  const std::uint64_t start = now_ns();
  std::uint64_t previous = start;
  std::uint64_t progressed = start;
  std::uint64_t longest_gap = 0;
  for (std::uint32_t seen = 0; seen != HoldSignals::kRelease;) {
    const std::uint64_t time = now_ns();
    const std::uint32_t progress = signals->progress;
    if (progress != seen) progressed = time;
    if (time - previous > longest_gap) longest_gap = time - previous;
    seen = progress;
    previous = time;
    if (time - progressed > kStallLimitNs || time - start > kTotalLimitNs) {
      signals->expired = 1;
      break;
    }
  }
  signals->longest_gap_ns = longest_gap;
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

__global__ void probe_clock(ClockReading* reading, std::uint64_t nanoseconds) {
  const std::uint64_t start = next_tick_ns();
  const long long first_cycle = clock64();
  std::uint64_t time = start;
  std::uint64_t longest_gap = 0;
  std::uint64_t tick = nanoseconds;
  while (time - start < nanoseconds) {
    const std::uint64_t next = now_ns();
    if (next - time > longest_gap) longest_gap = next - time;
    if (next != time && next - time < tick) tick = next - time;
    time = next;
  }
  *reading = {static_cast<std::uint64_t>(clock64() - first_cycle), time - start, longest_gap, tick};
}

// Each multiprocessor counts its own cycles, so both marks of a round must come from the same one.
__global__ void mark_clock(ClockMark* mark) {
  unsigned multiprocessor = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  if (multiprocessor != 0) return;
  const std::uint64_t time = next_tick_ns();
  *mark = {static_cast<std::uint64_t>(clock64()), time};
}

__global__ void stamp_time(std::uint64_t* stamp) {
  *stamp = now_ns();
}

__global__ void store_launch_number(std::uint64_t* number) {
  std::uint64_t own = 0;
  asm volatile("mov.u64 %0, %%gridid;" : "=l"(own));
  *number = own;
}

}  // namespace

void queue_hold(HoldSignals* signals, cudaStream_t stream) {
  hold<<<1, 1, 0, stream>>>(signals);
  check(cudaGetLastError(), "the hold kernel");
}

void queue_empty(cudaStream_t stream) {
  empty<<<1, 1, 0, stream>>>();
  check(cudaGetLastError(), "the control kernel");
}

void queue_read(void* memory, std::size_t bytes, int multiprocessors, cudaStream_t stream) {
  read_all<<<multiprocessors * 4, 512, 0, stream>>>(static_cast<uint4*>(memory),
                                                    bytes / sizeof(uint4));
  check(cudaGetLastError(), "the cache flush");
}

void queue_clock_probe(ClockReading* reading, std::uint64_t nanoseconds, cudaStream_t stream) {
  probe_clock<<<1, 1, 0, stream>>>(reading, nanoseconds);
  check(cudaGetLastError(), "the clock probe");
}

void queue_clock_mark(ClockMark* mark, int multiprocessors, cudaStream_t stream) {
  mark_clock<<<multiprocessors, 1, 0, stream>>>(mark);
  check(cudaGetLastError(), "the clock mark");
}

void queue_stamp(std::uint64_t* stamp, cudaStream_t stream) {
  stamp_time<<<1, 1, 0, stream>>>(stamp);
  check(cudaGetLastError(), "the time stamp");
}

void queue_launch_number(std::uint64_t* number, cudaStream_t stream) {
  store_launch_number<<<1, 1, 0, stream>>>(number);
  check(cudaGetLastError(), "the launch count");
}

}  // namespace warpgauge::detail
