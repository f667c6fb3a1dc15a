#include <warpgauge/launch/wisdom.hpp>

#include <fmt/format.h>

namespace warpgauge::detail {

// FNV-1a. Wisdom files store the result, so it must never change.
std::string source_hash(std::string_view source) {
  if (source.substr(0, 3) == "\xEF\xBB\xBF") source.remove_prefix(3);
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char character : source) {
    if (character != '\r') hash = (hash ^ static_cast<unsigned char>(character)) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace warpgauge::detail
