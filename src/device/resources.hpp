// Owners of CUDA resources.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

namespace warpgauge::detail {

struct Release {
  void operator()(cudaEvent_t event) const;
};
struct ReleaseDevice {
  void operator()(void* memory) const;
};
struct ReleasePinned {
  void operator()(void* memory) const;
};

using Event = std::unique_ptr<CUevent_st, Release>;
using DeviceMemory = std::unique_ptr<void, ReleaseDevice>;
using PinnedMemory = std::unique_ptr<void, ReleasePinned>;

Event make_event();
/// Never null. Throws Skip when the card has no room.
DeviceMemory allocate_device(std::size_t bytes);
/// Host memory that kernels reach through the same pointer.
PinnedMemory allocate_pinned(std::size_t bytes);

/// Everything runs on the legacy default stream. Code that passes no stream is then timed like any
/// other, and so is every blocking stream, because this one waits for them.
inline cudaStream_t timed_stream() {
  return cudaStreamLegacy;
}

}  // namespace warpgauge::detail
