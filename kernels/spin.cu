#include "kernels/spin.cuh"

namespace kernels {
namespace {

__device__ std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

}  // namespace

__global__ void spin(std::uint64_t nanoseconds) {
  if (nanoseconds == 0) return;
  // From the edge of a tick: the timer of many cards ticks only every 1.024 µs.
  const std::uint64_t entered = now_ns();
  std::uint64_t start = entered;
  while (start == entered) start = now_ns();
  while (now_ns() - start < nanoseconds) {
  }
}

}  // namespace kernels
