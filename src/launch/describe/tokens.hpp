// Splits CUDA source into tokens, without expanding macros.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace warpgauge::detail {

enum class TokenKind { identifier, number, string, symbol, end };

struct Token {
  std::string_view text;  // points into the source, which gives the token's place
  TokenKind kind;
  int depth = 0;  // of the braces around it; a brace is outside its own pair
};

/// Every list of tokens closes with one of the kind `end`.
using Tokens = std::vector<Token>;

struct PreprocessorLine {
  std::string_view text;   // from the # on, with its continuations
  Tokens tokens;           // after the #
  std::size_t next_token;  // the index of the code that follows
};

struct LexedSource {
  Tokens code;
  std::vector<PreprocessorLine> lines;
};

/// Accepts anything: judging the code is the compiler's job. Leaves out comments and `#if 0`, and
/// keeps every branch of other conditionals.
LexedSource lex(std::string_view source);

inline std::string_view command_of(const PreprocessorLine& line) {
  return line.tokens[0].text;
}
inline bool is_condition(const PreprocessorLine& line) {
  return command_of(line) == "if" || command_of(line) == "elif";
}
bool starts_next_branch(const PreprocessorLine& line);

}  // namespace warpgauge::detail
