// Known bytes on both sides of a buffer, which show a write outside it.
#pragma once

#include <cstddef>
#include <optional>

namespace warpgauge::detail {

/// On each side. 0 under compute-sanitizer, which sees reads too if the allocation is exact.
std::size_t guard_bytes();

/// `number` makes the bytes differ between buffers, so that copying one guard to another shows.
void write_guards(void* buffer, std::size_t bytes, std::size_t number);

/// The offset from the buffer's start of the changed byte that is nearest to the buffer.
std::optional<std::ptrdiff_t> find_damage(const void* buffer, std::size_t bytes,
                                          std::size_t number);

}  // namespace warpgauge::detail
