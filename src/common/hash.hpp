#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace warpgauge::detail {

/// 16 hex digits.
inline std::string hash_text(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

}  // namespace warpgauge::detail
