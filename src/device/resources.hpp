// Owners of the runtime's resources.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "device/calls.hpp"

namespace warpgauge::detail {

struct Release {
  void operator()(gpu::Event event) const;
  void operator()(gpu::Stream stream) const;
};
struct ReleaseDevice {
  void operator()(void* memory) const;
};
struct ReleasePinned {
  void operator()(void* memory) const;
};

using Event = std::unique_ptr<std::remove_pointer_t<gpu::Event>, Release>;
using Stream = std::unique_ptr<std::remove_pointer_t<gpu::Stream>, Release>;
using DeviceMemory = std::unique_ptr<void, ReleaseDevice>;
using PinnedMemory = std::unique_ptr<void, ReleasePinned>;

Event make_event();
/// A blocking stream and the default stream wait for each other.
Stream make_stream(bool blocking);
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

}  // namespace warpgauge::detail
