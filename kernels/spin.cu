#include "kernels/spin.cuh"

namespace kernels {

__global__ void spin(std::uint64_t nanoseconds) {
  std::uint64_t start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  // NOLINTNEXTLINE(bugprone-infinite-loop): the assembly sets `now`
  for (std::uint64_t now = start; now - start < nanoseconds;) {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  }
}

}  // namespace kernels
