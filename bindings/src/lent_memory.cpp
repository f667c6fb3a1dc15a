#include "lent_memory.hpp"

#include <algorithm>

#include "measure/workload_store.hpp"

namespace warpgauge::python {
namespace {

// Each comes with a gap of spare pages, which a model with thousands of tensors could not afford.
constexpr std::size_t kMostRegions = 4 * detail::kMostMovingBuffers;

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

void* LentMemory::allocate(std::size_t bytes) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    if (placement_ == nullptr || regions_.size() >= kMostRegions) {
      detail::DeviceMemory memory = detail::allocate_device(bytes);
      void* start = memory.get();
      plain_.emplace(start, std::move(memory));
      return start;
    }
    auto region = placement_->allocate(bytes, true);
    void* start = region->start();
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
extern "C" void* warpgauge_allocate(std::size_t bytes, int /*device*/, cudaStream_t /*stream*/) {
  return warpgauge::python::LentMemory::get().allocate(bytes);
}

extern "C" void warpgauge_release(void* memory, std::size_t /*bytes*/, int /*device*/,
                                  cudaStream_t /*stream*/) {
  warpgauge::python::LentMemory::get().release(memory);
}
#pragma GCC visibility pop
