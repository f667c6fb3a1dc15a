#include "device/platform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "device/calls.hpp"
#include "device/clock_rate.hpp"

namespace warpgauge::detail {

// hipStreamLegacy came with HIP 6.2, and means the same.
gpu::Stream timed_stream() {
  return nullptr;
}

bool has_graph_timer() {
  return false;
}

// hipDeviceAttributeWallClockRate works from HIP 5.4 on, and is 0 on some cards even then.
std::uint64_t steady_ticks_per_microsecond() {
  static std::map<int, std::uint64_t> rates;
  std::uint64_t& rate = rates[selected_device()];
  if (rate == 0) rate = measure_steady_rate();
  return rate;
}

// Otherwise AMD's cards write their caches back at each event, and so empty a hot cache.
unsigned timing_event_flags() {
#ifdef hipEventDisableSystemFence
  return hipEventDisableSystemFence;
#else
  return hipEventDefault;
#endif
}

gpu::Error allocate_polled(void** memory, std::size_t bytes) {
  return hipHostMalloc(memory, bytes, hipHostMallocMapped | hipHostMallocCoherent);
}

gpu::Error free_polled(void* memory) {
  return hipHostFree(memory);
}

bool means_cannot_launch(gpu::Error code) {
  return code == hipErrorInvalidConfiguration || code == hipErrorLaunchOutOfResources ||
         code == hipErrorCooperativeLaunchTooLarge;
}

// Which of these comes depends on the release. Before 6.0 the runtime aborts.
bool means_no_gpu(gpu::Error code) {
  return code == hipErrorNoDevice || code == hipErrorInsufficientDriver;
}

bool means_wrong_build(gpu::Error code) {
  return code == hipErrorNoBinaryForGpu || code == hipErrorInvalidDeviceFunction ||
         code == hipErrorInvalidKernelFile || code == hipErrorInvalidImage;
}

std::string options_to_build_for(const std::string& architecture) {
#ifdef __HIP_PLATFORM_AMD__
  return fmt::format("-DCMAKE_HIP_ARCHITECTURES={0}, or give hipcc --offload-arch={0}",
                     architecture);
#else
  return fmt::format("CMAKE_CUDA_ARCHITECTURES for {}", architecture);
#endif
}

gpu::Error queue_launch(Launch& launch, gpu::Stream stream) {
  const auto& attributes = launch.attributes;
  if (std::any_of(attributes.begin(), attributes.end(),
                  [](const gpu::LaunchAttribute& each) { return each.cooperative; })) {
    return hipLaunchCooperativeKernel(launch.kernel, launch.grid, launch.block,
                                      launch.arguments.data(),
                                      static_cast<unsigned>(launch.shared_bytes), stream);
  }
  return hipLaunchKernel(launch.kernel, launch.grid, launch.block, launch.arguments.data(),
                         launch.shared_bytes, stream);
}

}  // namespace warpgauge::detail
