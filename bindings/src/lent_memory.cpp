#include "lent_memory.hpp"

#include <algorithm>

#include "measure/guards.hpp"
#include "measure/workload_store.hpp"

namespace warpgauge::python {
namespace {

// Each comes with a gap of spare pages, which a model with thousands of tensors could not afford.
constexpr std::size_t kMostRegions = 4 * detail::kMostMovingBuffers;

detail::DeviceMemory allocate_on(int device, std::size_t bytes) {
  const int selected = detail::selected_device();
  if (selected == device) return detail::allocate_device(bytes);
  const std::shared_ptr<void> until_return(
      nullptr, [selected](void* /*nothing*/) { detail::forget(cudaSetDevice(selected)); });
  detail::select_device(device);
  return detail::allocate_device(bytes);
}

}  // namespace

LentMemory& LentMemory::get() {
  static auto* const own = new LentMemory;
  return *own;
}

std::shared_ptr<void> LentMemory::lend_from(detail::Placement& placement) {
  const std::lock_guard lock(mutex_);
  placement_ = &placement;
  return {this, [](LentMemory* self) {
            const std::lock_guard until_reset(self->mutex_);
            self->placement_ = nullptr;
          }};
}

void* LentMemory::allocate(std::size_t bytes, int device) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    const std::size_t padded = bytes + 2 * detail::guard_bytes();
    if (placement_ == nullptr || placement_->device() != device ||
        regions_.size() >= kMostRegions) {
      detail::DeviceMemory memory = allocate_on(device, padded);
      void* start = static_cast<char*>(memory.get()) + detail::guard_bytes();
      plain_.emplace(start, std::move(memory));
      return start;
    }
    auto region = placement_->allocate(padded, true);
    void* start = region->start() + detail::guard_bytes();
    regions_.emplace(start, std::move(region));
    return start;
  } catch (const std::exception&) {
    return nullptr;  // A lost context shows in the next call that the harness makes.
  }
}

void LentMemory::release(void* memory) noexcept {
  const std::lock_guard lock(mutex_);
  regions_.erase(memory);
  plain_.erase(memory);
}

std::vector<detail::Region*> LentMemory::moving_regions() {
  const std::lock_guard lock(mutex_);
  std::vector<detail::Region*> moving;
  for (const auto& [start, region] : regions_) {
    if (region->can_move()) moving.push_back(region.get());
  }
  std::stable_sort(moving.begin(), moving.end(),
                   [](const auto* a, const auto* b) { return a->bytes() > b->bytes(); });
  moving.resize(std::min(moving.size(), detail::kMostMovingBuffers));
  return moving;
}

void LentMemory::drop_spares() {
  const std::lock_guard lock(mutex_);
  for (const auto& [start, region] : regions_) region->drop_spares();
}

}  // namespace warpgauge::python

// What torch.cuda.memory.CUDAPluggableAllocator looks up in this library.
#pragma GCC visibility push(default)
extern "C" void* warpgauge_allocate(std::size_t bytes, int device, cudaStream_t /*stream*/) {
  return warpgauge::python::LentMemory::get().allocate(bytes, device);
}

extern "C" void warpgauge_release(void* memory, std::size_t /*bytes*/, int /*device*/,
                                  cudaStream_t /*stream*/) {
  warpgauge::python::LentMemory::get().release(memory);
}
#pragma GCC visibility pop
