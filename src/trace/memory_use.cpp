#include "trace/memory_use.hpp"

#include <algorithm>
#include <string_view>

namespace warpgauge::detail {

template <typename Parameters>
void MemoryUse::note_allocation(const void* parameters) {
  const auto& asked = *static_cast<const Parameters*>(parameters);
  allocate(*asked.dptr, asked.bytesize);
}

void MemoryUse::note(const CUpti_CallbackData& call) {
  if (call.functionParams == nullptr) return;
  // A variant for the thread's own stream has the same parameters.
  std::string_view name = call.functionName;
  name = name.substr(0, name.find('_'));
  const void* given = call.functionParams;
  if (name == "cuMemAlloc") note_allocation<cuMemAlloc_v2_params>(given);
  if (name == "cuMemAllocAsync") note_allocation<cuMemAllocAsync_params>(given);
  if (name == "cuMemAllocFromPoolAsync") note_allocation<cuMemAllocFromPoolAsync_params>(given);
  if (name == "cuMemAllocManaged") note_allocation<cuMemAllocManaged_params>(given);
  if (name == "cuMemAllocPitch") {
    const auto& asked = *static_cast<const cuMemAllocPitch_v2_params*>(given);
    allocate(*asked.dptr, *asked.pPitch * asked.Height);
  }
  if (name == "cuMemFree") release(static_cast<const cuMemFree_v2_params*>(given)->dptr);
  if (name == "cuMemFreeAsync") release(static_cast<const cuMemFreeAsync_params*>(given)->dptr);
  // Not cuMemCreate and cuMemRelease: pages outlive their handle for as long as they are mapped.
  if (name == "cuMemMap")
    change_by(static_cast<std::int64_t>(static_cast<const cuMemMap_params*>(given)->size));
  if (name == "cuMemUnmap")
    change_by(-static_cast<std::int64_t>(static_cast<const cuMemUnmap_params*>(given)->size));
}

void MemoryUse::allocate(CUdeviceptr address, std::size_t bytes) {
  change_by(sizes_[address] = static_cast<std::int64_t>(bytes));
}

void MemoryUse::release(CUdeviceptr address) {
  if (const auto known = sizes_.extract(address)) change_by(-known.mapped());
}

void MemoryUse::change_by(std::int64_t bytes) {
  net_ += bytes;
  lowest_ = std::min(lowest_, net_);
  peak_ = std::max(peak_, net_ - lowest_);
}

}  // namespace warpgauge::detail
