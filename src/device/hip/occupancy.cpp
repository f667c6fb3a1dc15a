// Occupancy and the heuristic's block, from the HIP runtime.

#include <algorithm>

#include <warpgauge/gpu_error.hpp>
#include <warpgauge/grid.hpp>

#include "common/launch_limits.hpp"
#include "device/platform.hpp"

namespace warpgauge::detail {
namespace {

// Only NVIDIA's cards need it: AMD's report the whole of their shared memory as allowed.
void opt_in(const void* kernel, const gpu::KernelAttributes& attributes, std::size_t bytes) {
  if (bytes <= static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) return;
  WARPGAUGE_CHECK(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize,
                                      static_cast<int>(bytes)));
}

class Fitter {
 public:
  Fitter(const void* kernel, const gpu::KernelAttributes& attributes, const Shape& shape,
         const gpu::DeviceProperties& device)
      : kernel_(kernel), attributes_(attributes), shape_(shape), device_(device) {}

  [[nodiscard]] KernelFit fit() const {
    const std::size_t blocks = resident_blocks(shape_.threads());
    const auto resident = static_cast<double>(blocks * in_whole_warps(shape_.threads()));
    // A kernel with wavefronts of 64 on a Radeon may count twice the threads that the card reports.
    return {std::min(1.0, resident / device_.maxThreadsPerMultiProcessor), limit_at(blocks),
            heuristic_block()};
  }

 private:
  [[nodiscard]] std::size_t warp() const { return device_.warpSize; }
  [[nodiscard]] std::size_t largest_block() const {
    return std::min(attributes_.maxThreadsPerBlock, device_.maxThreadsPerBlock);
  }
  [[nodiscard]] std::size_t in_whole_warps(std::size_t threads) const {
    return divide_up(threads, warp()) * warp();
  }
  [[nodiscard]] bool fits(std::size_t threads) const {
    return threads <= largest_block() &&
           shape_.shared_bytes_at(threads) <= dynamic_shared_limit(attributes_, device_);
  }

  [[nodiscard]] std::size_t resident_blocks(std::size_t threads) const {
    if (!fits(threads)) return 0;
    const std::size_t shared_bytes = shape_.shared_bytes_at(threads);
    opt_in(kernel_, attributes_, shared_bytes);
    int blocks = 0;
    WARPGAUGE_CHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, kernel_, static_cast<int>(threads), shared_bytes));
    return blocks;
  }

  /// The runtime does not name it, and these two follow from the card's properties.
  [[nodiscard]] const char* limit_at(std::size_t blocks) const {
    const std::size_t threads = (blocks + 1) * in_whole_warps(shape_.threads());
    if (threads > static_cast<std::size_t>(device_.maxThreadsPerMultiProcessor)) return "warps";
    const std::size_t bytes = (blocks + 1) * (shape_.shared_bytes() + attributes_.sharedSizeBytes);
    return bytes > device_.maxSharedMemoryPerMultiProcessor ? "shared_memory" : "";
  }

  [[nodiscard]] std::size_t heuristic_block() const {
    for (std::size_t threads = warp(); threads <= largest_block(); threads += warp()) {
      if (shape_.shared_bytes_at(threads) != shape_.shared_bytes()) return fullest_block();
    }
    if (!fits(1)) return 0;
    opt_in(kernel_, attributes_, shape_.shared_bytes());
    int grid = 0;
    int block = 0;
    // HIP 6 overlooks launch bounds unless they are given as the limit.
    WARPGAUGE_CHECK(hipOccupancyMaxPotentialBlockSize(&grid, &block, kernel_, shape_.shared_bytes(),
                                                      static_cast<int>(largest_block())));
    return block;
  }

  /// The heuristic's rule, for shared memory that depends on the block. HIP has it from 5.5 on.
  [[nodiscard]] std::size_t fullest_block() const {
    std::size_t best = 0;
    std::size_t most_resident = 1;
    for (std::size_t threads = warp(); threads <= largest_block(); threads += warp()) {
      const std::size_t resident = resident_blocks(threads) * threads;
      if (resident >= most_resident) best = threads;
      most_resident = std::max(most_resident, resident);
    }
    return best;
  }

  const void* kernel_;
  const gpu::KernelAttributes& attributes_;
  const Shape& shape_;
  const gpu::DeviceProperties& device_;
};

}  // namespace

KernelFit fit_of(const void* kernel, gpu::KernelAttributes attributes, const Shape& shape,
                 const gpu::DeviceProperties& device) {
  return Fitter(kernel, attributes, shape, device).fit();
}

void permit_launch(const void* kernel, const gpu::KernelAttributes& attributes,
                   const Shape& shape) {
  opt_in(kernel, attributes, shape.shared_bytes());
}

}  // namespace warpgauge::detail
