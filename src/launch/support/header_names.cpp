#include "launch/support/header_names.hpp"

#include <algorithm>

namespace warpgauge::detail {
namespace {

constexpr auto kNone = std::string_view::npos;

/// The values of an option in all its spellings: `-Ix`, `-I=x`, `-I x`, `--include-path=x`.
std::vector<std::string> values_of(const std::vector<std::string>& options,
                                   std::string_view short_name, std::string_view long_name) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const std::string_view name : {short_name, long_name}) {
      if (options[i].compare(0, name.size(), name) != 0) continue;
      const std::size_t start = options[i].find_first_not_of("= ", name.size());
      if (start != kNone) {
        values.push_back(options[i].substr(start));
      } else if (i + 1 < options.size()) {
        values.push_back(options[i + 1]);
      }
    }
  }
  return values;
}

/// The offset of the first character from `at` on that is no blank, line splice or block comment.
std::size_t skip_blanks(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    if (text[at] == ' ' || text[at] == '\t') {
      ++at;
    } else if (text[at] == '\\' || text.compare(at, 2, "/*") == 0) {
      const std::string_view closing = text[at] == '\\' ? "\n" : "*/";
      at = std::min(text.find(closing, at + 1), text.size()) + closing.size();
    } else {
      return at;
    }
  }
  return text.size();
}

}  // namespace

HeaderNames header_names(std::string_view text) {
  HeaderNames found;
  const auto read_name = [&](std::size_t at) {
    if (at >= text.size() || (text[at] != '"' && text[at] != '<')) return false;
    const std::size_t end = text.find_first_of(text[at] == '<' ? ">\n" : "\"\n", at + 1);
    if (end != kNone) found.names.emplace_back(text.substr(at + 1, end - at - 1));
    return true;
  };
  for (std::size_t at = text.find('#'); at != kNone; at = text.find('#', at + 1)) {
    const std::size_t word = skip_blanks(text, at + 1);
    for (const std::string_view directive : {"include_next", "include"}) {
      if (text.compare(word, directive.size(), directive) != 0) continue;
      const std::size_t line = text.rfind('\n', at) + 1;
      const bool named = read_name(skip_blanks(text, word + directive.size()));
      if (!named && skip_blanks(text, line) == at) found.computed = true;
      break;
    }
  }
  constexpr std::string_view kQuery = "__has_include";
  for (std::size_t at = text.find(kQuery); at != kNone; at = text.find(kQuery, at + 1)) {
    const std::size_t bracket = skip_blanks(text, at + kQuery.size());
    if (text.compare(bracket, 1, "(") != 0) continue;
    if (!read_name(skip_blanks(text, bracket + 1))) found.computed = true;
  }
  return found;
}

std::vector<std::string> include_directories(const std::vector<std::string>& options) {
  return values_of(options, "-I", "--include-path");
}

std::vector<std::string> pre_included(const std::vector<std::string>& options) {
  return values_of(options, "-include", "--pre-include");
}

}  // namespace warpgauge::detail
