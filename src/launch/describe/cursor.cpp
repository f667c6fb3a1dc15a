#include "launch/describe/cursor.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpgauge::detail {
namespace {

constexpr std::size_t kContextBytes = 100;

bool continues_character(char c) {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
}

/// Blank, but as wide as `text` on any terminal.
std::string padding_for(std::string_view text) {
  std::string padding;
  for (const char c : text) {
    if (!continues_character(c)) padding += c == '\t' ? '\t' : ' ';
  }
  return padding;
}

}  // namespace

void fail_at(const SourceText& source, std::string_view place, std::string_view message) {
  const std::string_view text = source.text;
  const std::string_view before = text.substr(0, place.data() - text.data());
  const std::size_t line = 1 + std::count(before.begin(), before.end(), '\n');
  std::string_view left = before.substr(before.rfind('\n') + 1);
  const std::size_t column = 1 + padding_for(left).size();

  left.remove_prefix(left.size() - std::min(left.size(), kContextBytes));
  std::string_view right = text.substr(before.size(), kContextBytes);
  right = right.substr(0, right.find('\n'));
  const std::size_t width = std::max<std::size_t>(1, std::min(place.size(), right.size()));
  throw PragmaError(fmt::format("{}:{}:{}: {}\n{}{}\n{}^{}", source.name, line, column, message,
                                left, right, padding_for(left), std::string(width - 1, '~')),
                    line, column);
}

bool Cursor::accept(std::string_view text) {
  if (token_->text != text) return false;
  next();
  return true;
}

void Cursor::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

const Token& Cursor::identifier(std::string_view what) {
  if (token_->kind != TokenKind::identifier) fail_expecting(what);
  return next();
}

void Cursor::fail_expecting(std::string_view what) const {
  const std::string_view found = token_->text.substr(0, kContextBytes);
  fail(*token_, at_end() ? fmt::format("expected {}, but nothing follows", what)
                         : fmt::format("expected {}, not '{}'", what, found));
}

}  // namespace warpgauge::detail
