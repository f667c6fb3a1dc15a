// Device memory that the frameworks' allocators take from the harness, so that it can move between
// rounds like the harness's own buffers.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "measure/placement.hpp"

namespace warpgauge::python {

class LentMemory {
 public:
  /// It is never destroyed, because a framework may keep memory until the process ends.
  static LentMemory& get();

  /// While the result lives, new memory comes from `placement`, and can move.
  [[nodiscard]] std::shared_ptr<void> lend_from(detail::Placement& placement);
  /// Null if the card has no room. There is room for a guard on each side.
  void* allocate(std::size_t bytes, int device) noexcept;
  void release(void* memory) noexcept;
  /// The largest of those that can move.
  std::vector<detail::Region*> moving_regions();
  void drop_spares();

 private:
  std::mutex mutex_;
  detail::Placement* placement_ = nullptr;
  std::map<void*, std::unique_ptr<detail::Region>> regions_;
  std::map<void*, detail::DeviceMemory> plain_;
};

}  // namespace warpgauge::python
