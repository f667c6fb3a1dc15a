#include "launch/describe/tokens.hpp"

#include <algorithm>
#include <string>

#include "launch/describe/identifier.hpp"

namespace warpgauge::detail {
namespace {

constexpr std::size_t kMaxRawDelimiter = 16;

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  LexedSource run() && {
    bool line_start = true;
    for (skip_space(); at_ < source_.size(); skip_space()) {
      if (peek() == '\n') {
        ++at_;
        line_start = true;
      } else if (line_start && peek() == '#') {
        read_preprocessor_line();
      } else {
        add_code(read_token());
        line_start = false;
      }
    }
    result_.code.push_back(end_token());
    return std::move(result_);
  }

 private:
  struct Conditional {
    int depth;
    bool inside_disabled;
  };

  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  [[nodiscard]] bool looking_at(std::string_view text) const {
    return source_.substr(at_, text.size()) == text;
  }
  [[nodiscard]] bool at_line_end() const { return at_ == source_.size() || peek() == '\n'; }
  [[nodiscard]] Token end_token() const { return {source_.substr(at_, 0), TokenKind::end}; }

  void advance(std::size_t count) { at_ = std::min(at_ + count, source_.size()); }
  void skip_past(std::string_view text) {
    at_ = std::min(source_.find(text, at_), source_.size());
    advance(text.size());
  }

  /// Stops at a line's end.
  void skip_space() {
    while (!at_line_end()) {
      if (std::string_view(" \t\r\v\f").find(peek()) != std::string_view::npos) {
        ++at_;
      } else if (looking_at("\\\n")) {
        advance(2);
      } else if (looking_at("/*")) {
        advance(2);
        skip_past("*/");
      } else if (looking_at("//")) {
        while (!at_line_end()) advance(looking_at("\\\n") ? 2 : 1);
      } else {
        return;
      }
    }
  }

  /// A lone quote, as in the text of an #error, spoils only its own line.
  TokenKind skip_quoted() {
    const char quote = source_[at_++];
    while (!at_line_end() && peek() != quote) advance(peek() == '\\' ? 2 : 1);
    if (at_line_end()) return TokenKind::symbol;
    ++at_;
    return TokenKind::string;
  }

  bool skip_raw_string(std::string_view prefix) {
    const bool raw =
        prefix == "R" || prefix == "LR" || prefix == "uR" || prefix == "UR" || prefix == "u8R";
    if (!raw || peek() != '"') return false;
    const std::size_t length = source_.substr(at_ + 1, kMaxRawDelimiter + 1).find('(');
    if (length == std::string_view::npos) return false;
    const std::string closing = ')' + std::string(source_.substr(at_ + 1, length)) + '"';
    advance(length + 2);
    skip_past(closing);
    return true;
  }

  TokenKind skip_token() {
    const std::size_t start = at_;
    if (is_digit(peek())) {
      while (is_identifier_character(peek()) || peek() == '.' ||
             (peek() == '\'' && is_identifier_character(peek(1)))) {
        ++at_;
      }
      return TokenKind::number;
    }
    if (is_identifier_character(peek())) {
      while (is_identifier_character(peek())) ++at_;
      const bool raw = skip_raw_string(source_.substr(start, at_ - start));
      return raw ? TokenKind::symbol : TokenKind::identifier;
    }
    if (peek() == '"' || peek() == '\'') return skip_quoted();
    // Not >>, which may close two lists of template arguments.
    for (const std::string_view symbol :
         {"==", "!=", "<=", ">=", "&&", "||", "::", "->", "<<", "..."}) {
      if (!looking_at(symbol)) continue;
      advance(symbol.size());
      return TokenKind::symbol;
    }
    ++at_;
    return TokenKind::symbol;
  }

  Token read_token() {
    const std::size_t start = at_;
    const TokenKind kind = skip_token();
    return {source_.substr(start, at_ - start), kind};
  }

  void add_code(Token token) {
    if (disabled_) return;
    if (token.text == "}") --depth_;
    token.depth = depth_;
    if (token.text == "{") ++depth_;
    result_.code.push_back(token);
  }

  void read_preprocessor_line() {
    const std::size_t start = at_++;
    PreprocessorLine line{{}, {}, result_.code.size()};
    for (skip_space(); !at_line_end(); skip_space()) line.tokens.push_back(read_token());
    line.tokens.push_back(end_token());
    line.text = source_.substr(start, at_ - start);
    follow_conditionals(line);
    if (!disabled_) result_.lines.push_back(std::move(line));
  }

  /// Each branch starts at the same depth, so a brace that two of them open counts once.
  void follow_conditionals(const PreprocessorLine& line) {
    const std::string_view command = command_of(line);
    if (command == "if" || command == "ifdef" || command == "ifndef") {
      conditionals_.push_back({depth_, disabled_});
      disabled_ = disabled_ || (line.tokens.size() == 3 && line.tokens[1].text == "0");
    } else if (!conditionals_.empty() && (command == "endif" || starts_next_branch(line))) {
      disabled_ = conditionals_.back().inside_disabled;
      if (command == "endif") {
        conditionals_.pop_back();
      } else {
        depth_ = conditionals_.back().depth;
      }
    }
  }

  std::string_view source_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool disabled_ = false;
  std::vector<Conditional> conditionals_;
  LexedSource result_;
};

}  // namespace

LexedSource lex(std::string_view source) {
  return Lexer(source).run();
}

bool starts_next_branch(const PreprocessorLine& line) {
  return command_of(line) == "else" || command_of(line).substr(0, 4) == "elif";
}

}  // namespace warpgauge::detail
