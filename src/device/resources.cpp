#include "device/resources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "device/platform.hpp"

namespace warpgauge::detail {

void Release::operator()(gpu::Stream stream) const {
  forget(WARPGAUGE_RUNTIME(StreamDestroy)(stream));
}

void Release::operator()(gpu::Event event) const {
  forget(WARPGAUGE_RUNTIME(EventDestroy)(event));
}

void ReleaseDevice::operator()(void* memory) const {
  forget(WARPGAUGE_RUNTIME(Free)(memory));
}

void ReleasePinned::operator()(void* memory) const {
  forget(free_polled(memory));
}

Event make_event() {
  gpu::Event event = nullptr;
  WARPGAUGE_CALL(EventCreateWithFlags, &event, timing_event_flags());
  return Event(event);
}

Stream make_stream(bool blocking) {
  gpu::Stream stream = nullptr;
  WARPGAUGE_CALL(
      StreamCreateWithFlags, &stream,
      blocking ? WARPGAUGE_RUNTIME(StreamDefault) : WARPGAUGE_RUNTIME(StreamNonBlocking));
  return Stream(stream);
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  WARPGAUGE_CALL(MemGetInfo, &free, &total);
  return free;
}

DeviceMemory try_allocate_device(std::size_t bytes) {
  void* memory = nullptr;
  const gpu::Error status = WARPGAUGE_RUNTIME(Malloc)(&memory, std::max<std::size_t>(bytes, 1));
  status == gpu::kOutOfMemory ? forget(status) : check(status, WARPGAUGE_RUNTIME_PREFIX "Malloc");
  return DeviceMemory(memory);
}

DeviceMemory allocate_device(std::size_t bytes) {
  if (DeviceMemory memory = try_allocate_device(bytes)) return memory;
  throw NoRoom(fmt::format("does not fit in GPU memory: needs {} MiB more, and {} MiB are free",
                           bytes >> 20, free_device_bytes() >> 20));
}

void* Scratch::at_least(std::size_t bytes) {
  if (bytes > bytes_) {
    memory_ = allocate_device(bytes);
    bytes_ = bytes;
  }
  return memory_.get();
}

PinnedMemory allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(allocate_polled(&memory, bytes), "allocating pinned memory");
  return PinnedMemory(memory);
}

}  // namespace warpgauge::detail
