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

dim3 cluster_of(const Shape& shape) {
  for (const gpu::LaunchAttribute& attribute : shape.attributes()) {
    if (const auto cluster = gpu::cluster_of(attribute)) return *cluster;
  }
  return {};
}

std::string cluster_obstacle(const Shape& shape, const gpu::DeviceProperties& device) {
  if (cluster_blocks(shape) <= 1) return {};
  if (!gpu::has_clusters(device)) return "this GPU has no clusters";
  const dim3 cluster = cluster_of(shape);
  const dim3 grid = shape.grid();
  if (grid.x % cluster.x == 0 && grid.y % cluster.y == 0 && grid.z % cluster.z == 0) return {};
  return fmt::format("the grid of {}×{}×{} blocks is no multiple of the cluster of {}×{}×{}",
                     grid.x, grid.y, grid.z, cluster.x, cluster.y, cluster.z);
}

}  // namespace

std::size_t cluster_blocks(const Shape& shape) {
  const dim3 cluster = cluster_of(shape);
  return std::size_t{cluster.x} * cluster.y * cluster.z;
}

std::size_t dynamic_shared_limit(const gpu::KernelAttributes& kernel,
                                 const gpu::DeviceProperties& device) {
  return gpu::most_shared_bytes(device) - kernel.sharedSizeBytes;
}

std::string launch_obstacle(const Shape& shape, const gpu::KernelAttributes& kernel,
                            const gpu::DeviceProperties& device) {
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
                       gpu::most_shared_bytes(device));
  }
  if (std::string cluster = cluster_obstacle(shape, device); !cluster.empty()) return cluster;
  const std::string block = extent_obstacle("block", shape.block(), device.maxThreadsDim);
  return block.empty() ? extent_obstacle("grid", shape.grid(), device.maxGridSize) : block;
}

}  // namespace warpgauge::detail
