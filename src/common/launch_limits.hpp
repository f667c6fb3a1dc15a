#pragma once

#include <string>

#include <warpgauge/shape.hpp>

namespace warpgauge::detail {

/// Why the launch cannot run on the device, or nothing if it can. The runtime would only say
/// "invalid argument".
std::string launch_obstacle(const Shape& shape, const gpu::KernelAttributes& kernel,
                            const gpu::DeviceProperties& device);

/// Larger clusters need the kernel's consent, and some GPUs refuse them.
constexpr std::size_t kLargestPortableCluster = 8;
/// 1 for a launch without clusters.
std::size_t cluster_blocks(const Shape& shape);

/// The most dynamic shared memory that the kernel can opt in to.
std::size_t dynamic_shared_limit(const gpu::KernelAttributes& kernel,
                                 const gpu::DeviceProperties& device);

}  // namespace warpgauge::detail
