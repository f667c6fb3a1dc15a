// What the preprocessor lines of a source or a header say about names.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "launch/describe/tokens.hpp"

namespace warpgauge::detail {

/// Points into the LexedSource.
class Macros {
 public:
  explicit Macros(const LexedSource& lexed);

  /// The name in its first `#define`, or null.
  [[nodiscard]] const Token* definition(std::string_view name) const;
  /// Whether it has a `#define` that gives way to one from the compiler's options.
  [[nodiscard]] bool overridable(std::string_view name) const;
  [[nodiscard]] bool used_by_a_macro(std::string_view name) const;
  /// Where a condition reads the name's value, directly or through macros.
  [[nodiscard]] std::vector<const Token*> read_by_conditions(std::string_view name) const;
  /// Its first test for being defined, or null.
  [[nodiscard]] const Token* definition_test(std::string_view name) const;

 private:
  void note_conditions(const LexedSource& lexed);

  std::multimap<std::string_view, const PreprocessorLine*> definitions_;
  std::set<std::string_view> guarded_;
  std::set<std::string_view> used_by_macros_;
  std::multimap<std::string_view, const Token*> read_by_conditions_;
  std::map<std::string_view, const Token*> definition_tests_;
};

}  // namespace warpgauge::detail
