#include "device/timing_kernels.hpp"

#include <warpgauge/cuda_error.hpp>

#include "device/resources.hpp"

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
  while (time - start < nanoseconds) {
    const std::uint64_t next = now_ns();
    if (next - time > longest_gap) longest_gap = next - time;
    time = next;
  }
  *reading = {static_cast<std::uint64_t>(clock64() - first_cycle), time - start, longest_gap};
}

}  // namespace

void queue_hold(HoldSignals* signals) {
  hold<<<1, 1, 0, timed_stream()>>>(signals);
  check(cudaGetLastError(), "the hold kernel");
}

void queue_empty() {
  empty<<<1, 1, 0, timed_stream()>>>();
  check(cudaGetLastError(), "the control kernel");
}

void queue_read(void* memory, std::size_t bytes, int multiprocessors) {
  read_all<<<multiprocessors * 4, 512, 0, timed_stream()>>>(static_cast<uint4*>(memory),
                                                            bytes / sizeof(uint4));
  check(cudaGetLastError(), "the cache flush");
}

void queue_clock_probe(ClockReading* reading, std::uint64_t nanoseconds) {
  probe_clock<<<1, 1, 0, timed_stream()>>>(reading, nanoseconds);
  check(cudaGetLastError(), "the clock probe");
}

}  // namespace warpgauge::detail
