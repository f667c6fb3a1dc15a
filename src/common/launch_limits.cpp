#include "common/launch_limits.hpp"

#include <fmt/format.h>

#include <array>

namespace warpgauge::detail {
namespace {

std::string extent_obstacle(const char* what, dim3 extents, const int* limits) {
  const std::array<unsigned, 3> sizes = {extents.x, extents.y, extents.z};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > static_cast<unsigned>(limits[i])) {
      return fmt::format("the {} is {} in {}, and this GPU allows {}", what, sizes[i], "xyz"[i],
                         limits[i]);
    }
  }
  return {};
}

}  // namespace

std::size_t dynamic_shared_limit(const cudaFuncAttributes& kernel, const cudaDeviceProp& device) {
  return device.sharedMemPerBlockOptin - kernel.sharedSizeBytes;
}

std::string launch_obstacle(const Shape& shape, const cudaFuncAttributes& kernel,
                            const cudaDeviceProp& device) {
  if (shape.threads() > static_cast<std::size_t>(device.maxThreadsPerBlock)) {
    return fmt::format("{} threads per block, and this GPU allows {}", shape.threads(),
                       device.maxThreadsPerBlock);
  }
  if (shape.threads() > static_cast<std::size_t>(kernel.maxThreadsPerBlock)) {
    return fmt::format("{} threads per block, and its {} registers or its launch bounds allow {}",
                       shape.threads(), kernel.numRegs, kernel.maxThreadsPerBlock);
  }
  if (shape.shared_bytes() > dynamic_shared_limit(kernel, device)) {
    return fmt::format("{} bytes of shared memory per block, and this GPU allows {}",
                       shape.shared_bytes() + kernel.sharedSizeBytes,
                       device.sharedMemPerBlockOptin);
  }
  const std::string block = extent_obstacle("block", shape.block(), device.maxThreadsDim);
  return block.empty() ? extent_obstacle("grid", shape.grid(), device.maxGridSize) : block;
}

}  // namespace warpgauge::detail
