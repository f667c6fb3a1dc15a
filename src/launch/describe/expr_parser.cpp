#include "launch/describe/expr_parser.hpp"

#include <fmt/format.h>

#include <charconv>

#include "launch/describe/expr_node.hpp"

namespace warpgauge::detail {
namespace {

/// Higher binds tighter.
int precedence(Op op) {
  if (op == Op::logical_or) return 1;
  if (op == Op::logical_and) return 2;
  if (op == Op::add || op == Op::subtract) return 4;
  if (op == Op::multiply || op == Op::divide || op == Op::remainder) return 5;
  return 3;
}

Expr integer(std::string_view digits) {
  std::int64_t number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (stop != digits.data() + digits.size())
    throw std::invalid_argument("numbers must be decimal integers");
  if (error != std::errc()) throw std::invalid_argument("this number overflows 64 bits");
  return number;
}

Expr unquoted(std::string_view quoted) {
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\') {
      if (quoted[++i] == '\n') continue;
      if (quoted[i] != '\\' && quoted[i] != '"' && quoted[i] != '\'') {
        throw std::invalid_argument("only quotes and backslashes can be escaped");
      }
    }
    text += quoted[i];
  }
  return text;
}

Expr call(std::string_view function, const std::vector<Expr>& operands) {
  const bool rounds = function == "round" || function == "ceil" || function == "floor";
  if (!rounds && function != "float" && function != "div_ceil") {
    throw std::invalid_argument(fmt::format(
        "there is no function '{}', only round, ceil, floor, div_ceil and float", function));
  }
  const std::size_t wanted = function == "div_ceil" ? 2 : 1;
  if (operands.size() != wanted) {
    throw std::invalid_argument(
        fmt::format("{} takes {}", function, wanted == 1 ? "one operand" : "two operands"));
  }
  if (rounds) return operation(*operation_spelled(function, 1), operands);
  return function == "float" ? operands[0] * 1.0 : div_ceil(operands[0], operands[1]);
}

class Parser {
 public:
  Parser(Cursor& cursor, const NameLookup& lookup) : cursor_(cursor), lookup_(lookup) {}

  Expr conditional() {
    return nested([&] {
      Expr condition = binary(1);
      const Token& mark = cursor_.peek();
      if (!cursor_.accept("?")) return condition;
      const Expr if_true = conditional();
      cursor_.expect(":");
      const Expr if_false = conditional();
      return cursor_.blaming(mark, [&] { return ifelse(condition, if_true, if_false); });
    });
  }

 private:
  /// Every unbounded recursion passes through here.
  template <typename F>
  Expr nested(const F& parse) {
    if (++nesting_ > kMaxNesting) cursor_.blaming(cursor_.peek(), throw_too_deep);
    Expr result = parse();
    --nesting_;
    return result;
  }

  Expr binary(int weakest) {
    Expr left = unary();
    while (cursor_.peek().kind == TokenKind::symbol) {
      const std::optional<Op> op = operation_spelled(cursor_.peek().text, 2);
      if (!op || precedence(*op) < weakest) break;
      const Token& symbol = cursor_.next();
      const Expr right = binary(precedence(*op) + 1);
      left = cursor_.blaming(symbol, [&] { return operation(*op, {left, right}); });
    }
    return left;
  }

  Expr unary() {
    const Token& sign = cursor_.peek();
    if (!cursor_.accept("+") && !cursor_.accept("-") && !cursor_.accept("!")) {
      return cursor_.blaming(sign, [&] { return primary(); });
    }
    const Expr operand = nested([&] { return unary(); });
    return cursor_.blaming(sign, [&] {
      return sign.text == "+" ? operand : sign.text == "-" ? -operand : !operand;
    });
  }

  Expr primary() {
    if (cursor_.peek().kind == TokenKind::number) return integer(cursor_.next().text);
    if (cursor_.peek().kind == TokenKind::string) return unquoted(cursor_.next().text);
    if (cursor_.accept("(")) {
      Expr inner = conditional();
      cursor_.expect(")");
      return inner;
    }
    const std::string_view name = cursor_.identifier("an expression").text;
    if (!cursor_.accept("(")) return named(name);
    std::vector<Expr> operands;
    do {
      operands.push_back(conditional());
    } while (cursor_.accept(","));
    cursor_.expect(")");
    return call(name, operands);
  }

  [[nodiscard]] Expr named(std::string_view name) const {
    if (name == "true" || name == "false") return name == "true";
    if (name == "null") return "";
    if (std::optional<Expr> found = lookup_(name)) return *found;
    constexpr std::string_view kDevicePrefix = "DEVICE_";
    if (name.substr(0, kDevicePrefix.size()) == kDevicePrefix) {
      return device_attribute(name.substr(kDevicePrefix.size()));
    }
    throw std::invalid_argument(fmt::format(
        "'{}' is no argument of the kernel, nor defined by an earlier tune or set", name));
  }

  Cursor& cursor_;
  const NameLookup& lookup_;
  std::size_t nesting_ = 0;
};

}  // namespace

Expr parse_expr(Cursor& cursor, const NameLookup& lookup) {
  return Parser(cursor, lookup).conditional();
}

}  // namespace warpgauge::detail
