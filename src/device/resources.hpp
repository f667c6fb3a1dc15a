// Owners of CUDA resources.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

namespace warpgauge::detail {

struct Release {
  void operator()(cudaEvent_t event) const;
  void operator()(cudaStream_t stream) const;
  void operator()(cudaGraph_t graph) const;
  void operator()(cudaGraphExec_t graph) const;
};
struct ReleaseDevice {
  void operator()(void* memory) const;
};
struct ReleasePinned {
  void operator()(void* memory) const;
};

using Event = std::unique_ptr<CUevent_st, Release>;
using Stream = std::unique_ptr<CUstream_st, Release>;
using Graph = std::unique_ptr<CUgraph_st, Release>;
using GraphExec = std::unique_ptr<CUgraphExec_st, Release>;
using DeviceMemory = std::unique_ptr<void, ReleaseDevice>;
using PinnedMemory = std::unique_ptr<void, ReleasePinned>;

/// Clears an error that needs no report. Releasing, for one, fails only once the context is lost,
/// and the fault that lost it is reported already.
void forget(cudaError_t status);

Event make_event();
Stream make_stream(unsigned flags);
/// Never null. Throws NoRoom.
DeviceMemory allocate_device(std::size_t bytes);
/// Null when the card has no room.
DeviceMemory try_allocate_device(std::size_t bytes);
std::size_t free_device_bytes();
/// Host memory that kernels reach through the same pointer.
PinnedMemory allocate_pinned(std::size_t bytes);

/// Device memory that is used again and again, and grows to the largest size asked for.
class Scratch {
 public:
  /// The contents are not kept.
  void* at_least(std::size_t bytes);

 private:
  DeviceMemory memory_;
  std::size_t bytes_ = 0;
};

/// Everything runs on the legacy default stream. Code that passes no stream is then timed like any
/// other, and so is every blocking stream, because this one waits for them.
inline cudaStream_t timed_stream() {
  return cudaStreamLegacy;
}

}  // namespace warpgauge::detail
