#include "device/cuda/capture.hpp"

namespace warpgauge::detail {
namespace {

__global__ void store_launch_number(std::uint64_t* number) {
  std::uint64_t own = 0;
  asm volatile("mov.u64 %0, %%gridid;" : "=l"(own));
  *number = own;
}

}  // namespace

void queue_launch_number(std::uint64_t* number, cudaStream_t stream) {
  store_launch_number<<<1, 1, 0, stream>>>(number);
  check_launch("the launch count");
}

}  // namespace warpgauge::detail
