// What each platform does in its own way. cuda/ and hip/ each define all of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <warpgauge/shape.hpp>

namespace warpgauge::detail {

bool has_graph_timer();
/// Of gpu::steady_ticks(), on the selected device. The first call may wait for the device.
std::uint64_t steady_ticks_per_microsecond();

/// Flags of events that are timed.
unsigned timing_event_flags();
/// Host memory that a running kernel sees change, through the same pointer.
gpu::Error allocate_polled(void** memory, std::size_t bytes);
gpu::Error free_polled(void* memory);

/// Errors of a launch that another GPU, or another build, might accept.
bool means_cannot_launch(gpu::Error code);
bool means_wrong_build(gpu::Error code);
/// Errors that say that no program could use the card now.
bool means_no_gpu(gpu::Error code);
/// The options that compile for an architecture, such as "sm_90" or "gfx90a".
std::string options_to_build_for(const std::string& architecture);

/// How a launch fills a multiprocessor.
struct KernelFit {
  double occupancy = 0;
  /// Empty where the platform does not tell.
  std::string limit;
  /// 0 when no block can launch.
  std::size_t heuristic_block = 0;
  /// The GPU is newer than the toolkit.
  bool estimated = false;
};

/// `kernel` is the address of a __global__ function. CUDA needs only the attributes.
KernelFit fit_of(const void* kernel, gpu::KernelAttributes attributes, const Shape& shape,
                 const gpu::DeviceProperties& device);
/// Opts the kernel in to the shape's shared memory and clusters.
void permit_launch(const void* kernel, const gpu::KernelAttributes& attributes, const Shape& shape);

/// A shape, with its shared memory worked out ahead of the timed launches.
struct Launch {
  const void* kernel;
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  std::vector<gpu::LaunchAttribute> attributes;
  std::vector<void*> arguments;
};

gpu::Error queue_launch(Launch& launch, gpu::Stream stream);

}  // namespace warpgauge::detail
