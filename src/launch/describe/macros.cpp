#include "launch/describe/macros.hpp"

namespace warpgauge::detail {
namespace {

/// The X of `#ifndef X` or `#if !defined(X)`; else empty.
std::string_view required_undefined(const PreprocessorLine& line) {
  const Tokens& tokens = line.tokens;
  if (command_of(line) == "ifndef") return tokens[1].text;
  if (command_of(line) != "if" || tokens[1].text != "!" || tokens[2].text != "defined") return {};
  return tokens[tokens[3].text == "(" ? 4 : 3].text;
}

/// Every run-time compilation defines these.
bool is_predefined(std::string_view name) {
  return name == "kernel_tuner" || name == "KERNEL_LAUNCHER" || name == "WARPGAUGE";
}

/// The names in what a `#define` stands for, other than its own parameters.
std::vector<const Token*> names_in_replacement(const PreprocessorLine& line) {
  const std::string_view name = line.tokens[1].text;
  const Token* token = &line.tokens[2];
  std::set<std::string_view> parameters;
  if (token->text == "(" && token->text.data() == name.data() + name.size()) {
    for (; token->kind != TokenKind::end && token->text != ")"; ++token) {
      parameters.insert(token->text);
    }
  }
  std::vector<const Token*> names;
  for (; token->kind != TokenKind::end; ++token) {
    if (token->kind == TokenKind::identifier && parameters.count(token->text) == 0) {
      names.push_back(token);
    }
  }
  return names;
}

bool is_tested_for_definition(const PreprocessorLine& line, const Token* token) {
  if (command_of(line) == "ifdef" || command_of(line) == "ifndef") return token == &line.tokens[1];
  return token[-1].text == "defined" || (token[-1].text == "(" && token[-2].text == "defined");
}

}  // namespace

Macros::Macros(const LexedSource& lexed) {
  // For each open conditional, whether a run-time compilation skips the present branch.
  std::vector<bool> skipped;
  for (const PreprocessorLine& line : lexed.lines) {
    const std::string_view command = command_of(line);
    if (command.substr(0, 2) == "if") {
      guarded_.insert(required_undefined(line));
      skipped.push_back(is_predefined(required_undefined(line)) ||
                        (!skipped.empty() && skipped.back()));
    } else if (!skipped.empty() && command == "endif") {
      skipped.pop_back();
    } else if (!skipped.empty() && starts_next_branch(line)) {
      skipped.back() = skipped.size() > 1 && skipped[skipped.size() - 2];
    } else if (command == "define" && line.tokens[1].kind == TokenKind::identifier) {
      definitions_.emplace(line.tokens[1].text, &line);
      if (!skipped.empty() && skipped.back()) guarded_.insert(line.tokens[1].text);
      for (std::size_t i = 2; i < line.tokens.size(); ++i) {
        used_by_macros_.insert(line.tokens[i].text);
      }
    }
  }
  note_conditions(lexed);
}

void Macros::note_conditions(const LexedSource& lexed) {
  std::vector<const Token*> pending;
  for (const PreprocessorLine& line : lexed.lines) {
    if (command_of(line).substr(0, 2) != "if" && !is_condition(line)) continue;
    for (const Token* token = &line.tokens[1]; token->kind != TokenKind::end; ++token) {
      if (is_tested_for_definition(line, token)) {
        definition_tests_.emplace(token->text, token);
      } else if (token->kind == TokenKind::identifier) {
        pending.push_back(token);
      }
    }
  }
  for (std::size_t i = 0; i < pending.size(); ++i) {
    const Token* token = pending[i];
    const bool expanded = read_by_conditions_.find(token->text) != read_by_conditions_.end();
    read_by_conditions_.emplace(token->text, token);
    if (expanded) continue;
    for (auto [each, end] = definitions_.equal_range(token->text); each != end; ++each) {
      const std::vector<const Token*> names = names_in_replacement(*each->second);
      pending.insert(pending.end(), names.begin(), names.end());
    }
  }
}

const Token* Macros::definition(std::string_view name) const {
  const auto [first, end] = definitions_.equal_range(name);
  return first == end ? nullptr : &first->second->tokens[1];
}

bool Macros::overridable(std::string_view name) const {
  return definition(name) != nullptr && guarded_.count(name) > 0;
}

bool Macros::used_by_a_macro(std::string_view name) const {
  return used_by_macros_.count(name) > 0;
}

std::vector<const Token*> Macros::read_by_conditions(std::string_view name) const {
  std::vector<const Token*> tokens;
  for (auto [each, end] = read_by_conditions_.equal_range(name); each != end; ++each) {
    tokens.push_back(each->second);
  }
  return tokens;
}

const Token* Macros::definition_test(std::string_view name) const {
  const auto found = definition_tests_.find(name);
  return found == definition_tests_.end() ? nullptr : found->second;
}

}  // namespace warpgauge::detail
