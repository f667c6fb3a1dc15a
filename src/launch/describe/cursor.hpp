// Walks over tokens, and reports mistakes at their place in the source.
#pragma once

#include <stdexcept>
#include <string_view>

#include <warpgauge/launch/pragma.hpp>

#include "launch/describe/source_file.hpp"
#include "launch/describe/tokens.hpp"

namespace warpgauge::detail {

/// Throws PragmaError. `place` points into the source's text.
[[noreturn]] void fail_at(const SourceText& source, std::string_view place,
                          std::string_view message);

class Cursor {
 public:
  Cursor(const SourceText& source, const Token& first) : source_(&source), token_(&first) {}

  [[nodiscard]] const Token& peek() const { return *token_; }
  [[nodiscard]] bool at_end() const { return token_->kind == TokenKind::end; }
  /// Never moves past the end.
  const Token& next() { return at_end() ? *token_ : *token_++; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` completes "expected ...".
  const Token& identifier(std::string_view what);

  [[noreturn]] void fail(const Token& token, std::string_view message) const {
    fail_at(*source_, token.text, message);
  }
  [[noreturn]] void fail_expecting(std::string_view what) const;

  /// Calls `action`, and places any complaint that has no place yet at `token`.
  template <typename F>
  decltype(auto) blaming(const Token& token, const F& action) const {
    try {
      return action();
    } catch (const PragmaError&) {
      throw;
    } catch (const std::invalid_argument& error) {
      fail(token, error.what());
    }
  }

 private:
  const SourceText* source_;
  const Token* token_;
};

}  // namespace warpgauge::detail
