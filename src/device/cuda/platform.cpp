#include "device/platform.hpp"

#include <fmt/format.h>

#include <warpgauge/occupancy.hpp>

#include "common/launch_limits.hpp"
#include "device/calls.hpp"

namespace warpgauge::detail {

gpu::Stream timed_stream() {
  return cudaStreamLegacy;
}

bool has_graph_timer() {
  return true;
}

std::uint64_t steady_ticks_per_microsecond() {
  return 1000;
}

unsigned timing_event_flags() {
  return cudaEventDefault;
}

gpu::Error allocate_polled(void** memory, std::size_t bytes) {
  return cudaHostAlloc(memory, bytes, cudaHostAllocMapped);
}

gpu::Error free_polled(void* memory) {
  return cudaFreeHost(memory);
}

bool means_cannot_launch(gpu::Error code) {
  return code == cudaErrorInvalidConfiguration || code == cudaErrorLaunchOutOfResources ||
         code == cudaErrorCooperativeLaunchTooLarge || code == cudaErrorInvalidClusterSize;
}

bool means_wrong_build(gpu::Error code) {
  return code == cudaErrorNoKernelImageForDevice || code == cudaErrorUnsupportedPtxVersion;
}

bool means_no_gpu(gpu::Error code) {
  return code == cudaErrorNoDevice || code == cudaErrorInsufficientDriver ||
         code == cudaErrorDevicesUnavailable || code == cudaErrorDeviceNotLicensed ||
         code == cudaErrorSystemNotReady;
}

std::string options_to_build_for(const std::string& architecture) {
  return fmt::format("-DCMAKE_CUDA_ARCHITECTURES={}, or give nvcc -arch={}",
                     architecture.substr(architecture.find('_') + 1), architecture);
}

KernelFit fit_of(const void* /*kernel*/, gpu::KernelAttributes attributes, const Shape& shape,
                 const gpu::DeviceProperties& device) {
  // The heuristic must not depend on how far earlier configurations happened to opt in.
  attributes.maxDynamicSharedSizeBytes = static_cast<int>(dynamic_shared_limit(attributes, device));
  const Occupancy occupancy =
      occupancy_at(attributes, device, shape.threads(), shape.shared_bytes());
  return {
      occupancy.fraction, to_string(occupancy.limit),
      block_size_with_maximum_potential_occupancy(
          attributes, device, [&](std::size_t threads) { return shape.shared_bytes_at(threads); }),
      occupancy_is_estimated(device)};
}

void permit_launch(const void* kernel, const gpu::KernelAttributes& attributes,
                   const Shape& shape) {
  if (cluster_blocks(shape) > kLargestPortableCluster) {
    WARPGAUGE_CHECK(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  }
  if (shape.shared_bytes() > static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) {
    WARPGAUGE_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         static_cast<int>(shape.shared_bytes())));
  }
}

gpu::Error queue_launch(Launch& launch, gpu::Stream stream) {
  const cudaLaunchConfig_t config{launch.grid,
                                  launch.block,
                                  launch.shared_bytes,
                                  stream,
                                  launch.attributes.data(),
                                  static_cast<unsigned>(launch.attributes.size())};
  return cudaLaunchKernelExC(&config, launch.kernel, launch.arguments.data());
}

}  // namespace warpgauge::detail
