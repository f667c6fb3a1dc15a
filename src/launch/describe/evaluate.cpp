#include "launch/describe/evaluate.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <stdexcept>

#include "launch/describe/expr_node.hpp"

namespace warpgauge::detail {
namespace {

using Integer = std::int64_t;

[[noreturn]] void fail(const Expr& expr, std::string_view problem) {
  throw std::invalid_argument(fmt::format("{} in `{}`", problem, expr.text()));
}

const Integer* integer_in(const Value& value) {
  return std::get_if<Integer>(&value.variant());
}
const std::string* text_in(const Value& value) {
  return std::get_if<std::string>(&value.variant());
}

double real_of(const Value& value, const Expr& where) {
  if (const Integer* integer = integer_in(value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value.variant())) return *real;
  fail(where, fmt::format("the text \"{}\" is used as a number", value.text()));
}

template <typename Signed>
Value integer_argument(const Expr& expr, const ArgumentView& arguments) {
  const std::size_t index = expr.node().index;
  if (arguments.slot(index).kind == ArgumentKind::signed_integer) {
    return arguments.get<Signed>(index);
  }
  const std::uint64_t number = arguments.get<std::make_unsigned_t<Signed>>(index);
  if (static_cast<Integer>(number) < 0) fail(expr, "overflow");
  return number;
}

Value argument(const Expr& expr, const ArgumentView& arguments) {
  const std::size_t index = expr.node().index;
  const ArgumentSlot& slot = arguments.slot(index);
  if (slot.kind == ArgumentKind::real) {
    if (slot.size == sizeof(float)) return double{arguments.get<float>(index)};
    if (slot.size == sizeof(double)) return arguments.get<double>(index);
  } else if (slot.kind != ArgumentKind::pointer && slot.kind != ArgumentKind::other) {
    if (slot.size == 1) return integer_argument<std::int8_t>(expr, arguments);
    if (slot.size == 2) return integer_argument<std::int16_t>(expr, arguments);
    if (slot.size == 4) return integer_argument<std::int32_t>(expr, arguments);
    if (slot.size == 8) return integer_argument<std::int64_t>(expr, arguments);
  }
  throw std::invalid_argument(
      fmt::format("an expression reads argument {}, which is not a number", index));
}

unsigned inputs_known(const Scope& scope) {
  unsigned known = 0;
  if (scope.configuration != nullptr) known |= kTunables;
  if (scope.arguments != nullptr) known |= kArguments;
  if (scope.problem != nullptr) known |= kProblem;
  if (scope.device != nullptr) known |= kDevice;
  return known;
}

Value variable(const Expr& expr, const Scope& scope) {
  const ExprNode& node = expr.node();
  if (node.op == Op::tunable && scope.configuration != nullptr) {
    if (const Value* value = scope.configuration->find(node.name)) return *value;
  } else if (node.op == Op::problem_size && scope.problem != nullptr) {
    const auto extent = static_cast<Integer>((*scope.problem)[node.index]);
    if (extent < 0) fail(expr, "overflow");
    return extent;
  } else if (node.op == Op::argument && scope.arguments != nullptr) {
    return argument(expr, *scope.arguments);
  } else if (node.op == Op::device_attribute && scope.device != nullptr) {
    return scope.device->*node.field;
  }
  throw std::invalid_argument(fmt::format("`{}` has no value", expr.text()));
}

Value unary(const Expr& expr, const Value& operand) {
  const Op op = expr.node().op;
  if (const Integer* integer = integer_in(operand)) {
    if (op != Op::negate) return *integer;
    if (*integer == std::numeric_limits<Integer>::min()) fail(expr, "overflow");
    return -*integer;
  }
  const double real = real_of(operand, expr);
  if (op == Op::negate) return -real;
  const double whole = op == Op::round  ? std::round(real)
                       : op == Op::ceil ? std::ceil(real)
                                        : std::floor(real);
  if (!(whole >= -0x1p63 && whole < 0x1p63)) fail(expr, "overflow");
  return static_cast<Integer>(whole);
}

template <typename T>
std::optional<bool> compare(Op op, const T& a, const T& b) {
  if (op == Op::equal) return a == b;
  if (op == Op::not_equal) return a != b;
  if (op == Op::less) return a < b;
  if (op == Op::less_equal) return a <= b;
  if (op == Op::greater) return a > b;
  if (op == Op::greater_equal) return a >= b;
  return std::nullopt;
}

Value on_integers(const Expr& expr, Integer a, Integer b) {
  const Op op = expr.node().op;
  Integer result = 0;
  bool overflow = false;
  if (op == Op::divide || op == Op::remainder) {
    if (b == 0) fail(expr, "division by zero");
    // The processor traps on the lowest integer divided by -1.
    if (b != -1) return op == Op::divide ? a / b : a % b;
    overflow = op == Op::divide && __builtin_sub_overflow(0, a, &result);
  } else if (op == Op::add) {
    overflow = __builtin_add_overflow(a, b, &result);
  } else if (op == Op::subtract) {
    overflow = __builtin_sub_overflow(a, b, &result);
  } else if (op == Op::multiply) {
    overflow = __builtin_mul_overflow(a, b, &result);
  } else {
    return *compare(op, a, b);
  }
  if (overflow) fail(expr, "overflow");
  return result;
}

Value on_reals(const Expr& expr, double a, double b) {
  const Op op = expr.node().op;
  if (const auto truth = compare(op, a, b)) return *truth;
  if ((op == Op::divide || op == Op::remainder) && b == 0) fail(expr, "division by zero");
  const double result = op == Op::add        ? a + b
                        : op == Op::subtract ? a - b
                        : op == Op::multiply ? a * b
                        : op == Op::divide   ? a / b
                                             : std::fmod(a, b);
  if (!std::isfinite(result)) fail(expr, "overflow");
  return result;
}

Value binary(const Expr& expr, const Value& a, const Value& b) {
  const Op op = expr.node().op;
  if (integer_in(a) != nullptr && integer_in(b) != nullptr) {
    return on_integers(expr, *integer_in(a), *integer_in(b));
  }
  if (text_in(a) != nullptr && text_in(b) != nullptr) {
    if (const auto truth = compare(op, *text_in(a), *text_in(b))) return *truth;
    if (op == Op::add) {
      if (text_in(a)->size() + text_in(b)->size() <= kMaxJoinedBytes) {
        return *text_in(a) + *text_in(b);
      }
      fail(expr, fmt::format("a text grows beyond {} bytes", kMaxJoinedBytes));
    }
  } else if (text_in(a) != nullptr || text_in(b) != nullptr) {
    if (op == Op::equal || op == Op::not_equal) return op == Op::not_equal;
  }
  return on_reals(expr, real_of(a, expr), real_of(b, expr));
}

const Expr& selected(const Expr& expr, const Scope& scope) {
  const std::vector<Expr>& operands = expr.node().operands;
  const Value index = evaluate(operands[0], scope);
  const Integer* position = integer_in(index);
  if (position == nullptr || static_cast<std::uint64_t>(*position) >= operands.size() - 1) {
    fail(expr, fmt::format("there is no option {}", index.text()));
  }
  return operands[*position + 1];
}

}  // namespace

Value evaluate(const Expr& expr, const Scope& scope) {
  const ExprNode& node = expr.node();
  const std::vector<Expr>& operands = node.operands;
  switch (node.op) {
    case Op::literal:
      return node.constant;
    case Op::logical_not:
      return !holds(operands[0], scope);
    case Op::logical_and:
      return holds(operands[0], scope) && holds(operands[1], scope);
    case Op::logical_or:
      return holds(operands[0], scope) || holds(operands[1], scope);
    case Op::select:
      return evaluate(selected(expr, scope), scope);
    default:
      if (operands.empty()) return variable(expr, scope);
      const Value first = evaluate(operands[0], scope);
      return operands.size() == 1 ? unary(expr, first)
                                  : binary(expr, first, evaluate(operands[1], scope));
  }
}

bool holds(const Expr& condition, const Scope& scope) {
  return real_of(evaluate(condition, scope), condition) != 0;
}

Expr fold(const Expr& expr, const Scope& scope) {
  const ExprNode& node = expr.node();
  const unsigned unknown = ~inputs_known(scope);
  if (node.operands.empty()) return (node.inputs & unknown) == 0 ? evaluate(expr, scope) : expr;
  try {
    if ((node.inputs & unknown) == 0) return evaluate(expr, scope);
    if (node.op == Op::select && (node.operands[0].node().inputs & unknown) == 0) {
      return fold(selected(expr, scope), scope);
    }
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch)
    // A branch that is never taken may divide by zero, so it stays a formula.
  }
  std::vector<Expr> operands;
  operands.reserve(node.operands.size());
  for (const Expr& operand : node.operands) operands.push_back(fold(operand, scope));
  return operation(node.op, std::move(operands));
}

std::string code_text(const Value& value) {
  const std::string text = value.text();
  const bool looks_whole = std::holds_alternative<double>(value.variant()) &&
                           text.find_first_not_of("-0123456789") == std::string::npos;
  return looks_whole ? text + ".0" : text;
}

}  // namespace warpgauge::detail
