#include "measure/guards.hpp"

#include <algorithm>
#include <vector>

#include "device/calls.hpp"
#include "device/sanitizer.hpp"

namespace warpgauge::detail {
namespace {

using Bytes = std::vector<unsigned char>;

// In every real type these are numbers of like size, so adding one guard to another changes it.
Bytes pattern(std::size_t number) {
  Bytes bytes(guard_bytes(), 0xc1);
  for (std::size_t i = 0; i < bytes.size(); i += 2) bytes[i] = 0x11 + number % 0x60;
  return bytes;
}

Bytes fetch(const char* guard) {
  Bytes bytes(guard_bytes());
  copy_to_host(bytes.data(), guard, bytes.size());
  return bytes;
}

}  // namespace

std::size_t guard_bytes() {
  constexpr std::size_t kBlockOfVectors = 1024 * 16;
  return under_sanitizer() ? 0 : kBlockOfVectors;
}

void write_guards(void* buffer, std::size_t bytes, std::size_t number) {
  const Bytes guard = pattern(number);
  char* start = static_cast<char*>(buffer);
  for (char* side : {start - guard.size(), start + bytes}) {
    copy_to_device(side, guard.data(), guard.size());
  }
}

std::optional<std::ptrdiff_t> find_damage(const void* buffer, std::size_t bytes,
                                          std::size_t number) {
  const Bytes intact = pattern(number);
  const char* start = static_cast<const char*>(buffer);
  if (const Bytes after = fetch(start + bytes); after != intact) {
    const auto changed = std::mismatch(after.begin(), after.end(), intact.begin()).first;
    return static_cast<std::ptrdiff_t>(bytes) + (changed - after.begin());
  }
  if (const Bytes before = fetch(start - intact.size()); before != intact) {
    const auto changed = std::mismatch(before.rbegin(), before.rend(), intact.rbegin()).first;
    return -1 - (changed - before.rbegin());
  }
  return std::nullopt;
}

}  // namespace warpgauge::detail
