#include "measure/workload_store.hpp"

namespace warpgauge::detail {

std::size_t WorkloadStore::spare_bytes() const {
  std::size_t bytes = placement_.spare_bytes() + room_for_inputs_.kept_bytes();
  for (const auto& buffer : buffers_) bytes += buffer ? buffer->region().spare_bytes() : 0;
  return bytes;
}

Storage* WorkloadStore::find(std::size_t position, BufferKind kind, Element element,
                             std::size_t count) const {
  Storage* found = position < buffers_.size() ? buffers_[position].get() : nullptr;
  const bool fits = found != nullptr && found->kind() == kind && found->view().count == count &&
                    found->element().encoding == element.encoding &&
                    found->element().bytes == element.bytes;
  return fits ? found : nullptr;
}

Storage& WorkloadStore::create(std::size_t position, BufferKind kind, Element element,
                               std::size_t count, const Source& source) {
  if (position >= buffers_.size()) buffers_.resize(position + 1);
  buffers_[position].reset();  // first, so that the old and the new never need room together
  if (kind == BufferKind::input || kind == BufferKind::inout) {
    for (const auto& buffer : buffers_) {
      if (buffer) buffer->drop_reference();
    }
  }
  buffers_[position] =
      std::make_unique<Storage>(kind, element, count, source, position + 1, placement_,
                                may_move_ && position < kMostMovingBuffers);
  return *buffers_[position];
}

std::size_t WorkloadStore::fingerprint() const {
  std::size_t sum = 0;
  for (const auto& buffer : buffers_) sum += buffer ? buffer->fingerprint() : 0;
  return sum;
}

void WorkloadStore::clear() {
  kept_.clear();
  buffers_.clear();
  room_for_inputs_.clear();
}

}  // namespace warpgauge::detail
