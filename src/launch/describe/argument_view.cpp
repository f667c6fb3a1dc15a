#include <warpgauge/launch/argument_view.hpp>

#include <fmt/format.h>

#include <stdexcept>

namespace warpgauge {

const detail::ArgumentSlot& ArgumentView::slot(std::size_t index) const {
  if (index < size_) return slots_[index];
  throw std::invalid_argument(
      fmt::format("there is no argument {} in a launch with {} arguments", index, size_));
}

void* ArgumentView::bytes(std::size_t index, detail::ArgumentKind kind, std::size_t size) const {
  const detail::ArgumentSlot& found = slot(index);
  if (found.kind == kind && found.size == size) return found.bytes;
  throw std::invalid_argument(fmt::format("argument {} is not of the type asked for", index));
}

void ArgumentView::set_count(std::size_t index, std::size_t count) {
  if (slot(index).kind != detail::ArgumentKind::pointer) {
    throw std::invalid_argument(fmt::format("argument {} is not a pointer", index));
  }
  slots_[index].count = count;
}

}  // namespace warpgauge
