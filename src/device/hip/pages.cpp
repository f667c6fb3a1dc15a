// Pages are plain allocations here. They leave gaps, but no buffer moves onto them: HIP marks its
// calls that map pages as beta.

#include "device/pages.hpp"

#include <stdexcept>

#include "device/resources.hpp"

namespace warpgauge::detail {

// AMD's runtime and NVIDIA's both hand out device memory in blocks of this size.
std::size_t page_bytes(int /*device*/) {
  return std::size_t{2} << 20;
}

bool can_move_pages() {
  return false;
}

Pages::Pages(int device, std::size_t bytes) : bytes_(bytes) {
  if (bytes == 0) return;
  select_device(device);
  if (DeviceMemory memory = try_allocate_device(bytes)) {
    handle_.reset(new std::uint64_t(reinterpret_cast<std::uintptr_t>(memory.release())));
  }
}

void Pages::Release::operator()(const std::uint64_t* handle) const {
  ReleaseDevice()(reinterpret_cast<void*>(*handle));  // NOLINT(performance-no-int-to-ptr)
  delete handle;
}

std::shared_ptr<void> take_room_of_globals(std::size_t /*bytes*/) {
  return nullptr;
}

std::unique_ptr<AddressRange> reserve_addresses(int /*device*/, std::size_t /*bytes*/) {
  throw std::logic_error("buffers do not move on HIP");
}

}  // namespace warpgauge::detail
