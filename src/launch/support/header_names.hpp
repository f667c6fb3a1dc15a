// What source text and compiler options say about headers. Nothing here reads a file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpgauge::detail {

struct HeaderNames {
  std::vector<std::string> names;
  /// A macro names a header, which `names` therefore lacks.
  bool computed = false;
};

/// Of every `#include` and `__has_include`, whatever conditions or comments surround it.
HeaderNames header_names(std::string_view text);

std::vector<std::string> include_directories(const std::vector<std::string>& options);
std::vector<std::string> pre_included(const std::vector<std::string>& options);

}  // namespace warpgauge::detail
