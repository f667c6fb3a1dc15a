// C++ identifiers, whatever the locale.
#pragma once

#include <algorithm>
#include <string_view>

namespace warpgauge::detail {

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

inline bool is_identifier_character(char c) {
  const bool beyond_ascii = static_cast<unsigned char>(c) >= 0x80;
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         beyond_ascii;
}

inline bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) &&
         std::all_of(text.begin(), text.end(), is_identifier_character);
}

}  // namespace warpgauge::detail
