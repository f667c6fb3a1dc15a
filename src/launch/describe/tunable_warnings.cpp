#include "launch/describe/tunable_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpgauge::detail {
namespace {

std::string warning_at(const ScannedFile& file, const Token& token, std::string_view what) {
  const std::string& text = file.source.text;
  const auto place = text.begin() + (token.text.data() - text.data());
  return fmt::format(
      "{0}:{1}: the tunable '{2}' does not reach this {3}. To tune it as a macro, define it once, "
      "under `#ifndef {2}`",
      file.source.name, 1 + std::count(text.begin(), place, '\n'), token.text, what);
}

/// The NAME of `constexpr int NAME =`, outside functions and before the kernel.
const Token* constant_before(const AnnotatedKernel& kernel, const Tokens& code,
                             std::string_view name) {
  bool constant = false;
  for (const Token* token = code.data(); token < kernel.signature; ++token) {
    const std::string_view text = token->text;
    if (constant && text == name && token[1].text == "=" && token->depth <= kernel.body->depth) {
      return token;
    }
    constant = text == "constexpr" || text == "const" ||
               (constant && (token->kind == TokenKind::identifier || text == "::"));
  }
  return nullptr;
}

std::optional<std::string> unreached_macro(const ScannedFile& file, std::string_view name) {
  if (const Token* token = file.macros.definition(name)) return warning_at(file, *token, "#define");
  if (const Token* token = file.macros.definition_test(name)) {
    return warning_at(file, *token, "test");
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> unreached_in_source(const ScannedFile& file, std::string_view name,
                                               const AnnotatedKernel& kernel) {
  // A template parameter hides a constant in plain C++ too.
  if (declares(kernel.template_parameters, name)) {
    return file.macros.definition(name) != nullptr ? std::nullopt : unreached_macro(file, name);
  }
  if (const Token* token = constant_before(kernel, file.lexed.code, name)) {
    return warning_at(file, *token, "constant");
  }
  return unreached_macro(file, name);
}

std::optional<std::string> unreached_in_header(const ScannedFile& file, std::string_view name) {
  if (auto warning = unreached_macro(file, name)) return warning;
  const std::vector<const Token*> reads = file.macros.read_by_conditions(name);
  if (reads.empty()) return std::nullopt;
  return warning_at(file, *reads.front(), "condition");
}

}  // namespace warpgauge::detail
