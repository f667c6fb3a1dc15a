#include <warpgauge/launch/expr.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "launch/describe/expr_node.hpp"

namespace warpgauge {
namespace detail {
namespace {

struct Spelling {
  Op op;
  std::string_view text;
  std::size_t operands;
};

constexpr Spelling kSpellings[] = {
    {Op::negate, "-", 1},         {Op::logical_not, "!", 1},  {Op::round, "round", 1},
    {Op::ceil, "ceil", 1},        {Op::floor, "floor", 1},    {Op::add, "+", 2},
    {Op::subtract, "-", 2},       {Op::multiply, "*", 2},     {Op::divide, "/", 2},
    {Op::remainder, "%", 2},      {Op::equal, "==", 2},       {Op::not_equal, "!=", 2},
    {Op::less, "<", 2},           {Op::less_equal, "<=", 2},  {Op::greater, ">", 2},
    {Op::greater_equal, ">=", 2}, {Op::logical_and, "&&", 2}, {Op::logical_or, "||", 2},
};

// Messages quote expressions, which may be enormous.
constexpr std::size_t kMaxShownBytes = 400;

Expr variable(Op op, Dependence input, std::string name, std::size_t index = 0,
              DeviceField field = nullptr) {
  return Expr(
      std::make_shared<const ExprNode>(ExprNode{op, 0, std::move(name), index, field, {}, input}));
}

bool is_infix(const ExprNode& node) {
  return node.operands.size() == 2 && node.op != Op::select;
}

void write(const ExprNode& node, bool bracket, std::string& out) {
  if (out.size() > kMaxShownBytes) return;
  if (node.op == Op::literal) {
    const char* quote = std::holds_alternative<std::string>(node.constant.variant()) ? "\"" : "";
    out += fmt::format("{0}{1}{0}", quote, node.constant.text());
  } else if (node.operands.empty()) {
    out += node.op == Op::device_attribute ? "DEVICE_" + node.name : node.name;
  } else if (is_infix(node)) {
    if (bracket) out += '(';
    write(node.operands[0].node(), true, out);
    out += fmt::format(" {} ", spelling(node.op));
    write(node.operands[1].node(), true, out);
    if (bracket) out += ')';
  } else if (node.op == Op::negate || node.op == Op::logical_not) {
    out += spelling(node.op);
    write(node.operands[0].node(), true, out);
  } else {
    out += spelling(node.op);
    for (const Expr& operand : node.operands) {
      out += &operand == &node.operands.front() ? "(" : ", ";
      write(operand.node(), false, out);
    }
    out += ')';
  }
}

bool yields_truth(Op op) {
  return op == Op::logical_not || (op >= Op::equal && op <= Op::logical_or);
}

}  // namespace

Expr tunable_named(std::string name) {
  return variable(Op::tunable, kTunables, std::move(name));
}

Expr problem_axis(std::size_t axis) {
  return variable(Op::problem_size, kProblem, fmt::format("problem_size_{}", "xyz"[axis]), axis);
}

void throw_too_deep() {
  throw std::invalid_argument(
      fmt::format("the expression is nested more than {} levels deep", kMaxNesting));
}

Expr operation(Op op, std::vector<Expr> operands) {
  ExprNode node;
  node.op = op;
  for (const Expr& operand : operands) {
    node.inputs |= operand.node().inputs;
    node.nesting = std::max(node.nesting, operand.node().nesting + 1);
    node.terms += operand.node().terms;
  }
  if (node.nesting > kMaxNesting) throw_too_deep();
  if (node.terms > kMaxTerms) {
    throw std::invalid_argument(fmt::format("the expression has more than {} terms", kMaxTerms));
  }
  node.operands = std::move(operands);
  return Expr(std::make_shared<const ExprNode>(std::move(node)));
}

std::string_view spelling(Op op) {
  for (const Spelling& entry : kSpellings) {
    if (entry.op == op) return entry.text;
  }
  return "select";
}

std::optional<Op> operation_spelled(std::string_view text, std::size_t operands) {
  for (const Spelling& entry : kSpellings) {
    if (entry.text == text && entry.operands == operands) return entry.op;
  }
  if (text == "select" && operands >= 2) return Op::select;
  return std::nullopt;
}

bool is_literal(const Expr& expr, const Value& value) {
  return expr.node().op == Op::literal && expr.node().constant.variant() == value.variant();
}

void require_inputs(const Expr& expr, unsigned inputs, std::string_view role) {
  const unsigned excess = expr.node().inputs & ~inputs;
  if (excess == 0) return;
  const char* what = (excess & kTunables) != 0    ? "a tunable"
                     : (excess & kArguments) != 0 ? "a kernel argument"
                     : (excess & kProblem) != 0   ? "the problem size"
                                                  : "the device";
  throw std::invalid_argument(
      fmt::format("{} cannot depend on {}, as `{}` does", role, what, expr.text()));
}

}  // namespace detail

using detail::Op;
using detail::operation;

std::shared_ptr<const detail::ExprNode> Expr::literal(Value constant) {
  auto node = std::make_shared<detail::ExprNode>();
  node->constant = std::move(constant);
  return node;
}

std::string Expr::text() const {
  std::string out;
  detail::write(*node_, false, out);
  return out.size() > detail::kMaxShownBytes ? out.substr(0, detail::kMaxShownBytes) + "..." : out;
}

Expr operator+(const Expr& a) {
  return a;
}
Expr operator-(const Expr& a) {
  return operation(Op::negate, {a});
}
Expr operator!(const Expr& a) {
  return operation(Op::logical_not, {a});
}
Expr round(const Expr& a) {
  return operation(Op::round, {a});
}
Expr ceil(const Expr& a) {
  return operation(Op::ceil, {a});
}
Expr floor(const Expr& a) {
  return operation(Op::floor, {a});
}
Expr operator+(const Expr& a, const Expr& b) {
  return operation(Op::add, {a, b});
}
Expr operator-(const Expr& a, const Expr& b) {
  return operation(Op::subtract, {a, b});
}
Expr operator*(const Expr& a, const Expr& b) {
  return operation(Op::multiply, {a, b});
}
Expr operator/(const Expr& a, const Expr& b) {
  return operation(Op::divide, {a, b});
}
Expr operator%(const Expr& a, const Expr& b) {
  return operation(Op::remainder, {a, b});
}
Expr operator==(const Expr& a, const Expr& b) {
  return operation(Op::equal, {a, b});
}
Expr operator!=(const Expr& a, const Expr& b) {
  return operation(Op::not_equal, {a, b});
}
Expr operator<(const Expr& a, const Expr& b) {
  return operation(Op::less, {a, b});
}
Expr operator<=(const Expr& a, const Expr& b) {
  return operation(Op::less_equal, {a, b});
}
Expr operator>(const Expr& a, const Expr& b) {
  return operation(Op::greater, {a, b});
}
Expr operator>=(const Expr& a, const Expr& b) {
  return operation(Op::greater_equal, {a, b});
}
Expr operator&&(const Expr& a, const Expr& b) {
  return operation(Op::logical_and, {a, b});
}
Expr operator||(const Expr& a, const Expr& b) {
  return operation(Op::logical_or, {a, b});
}

// Capture files have no operators for the next two, and spell them like this.
Expr div_ceil(const Expr& a, const Expr& b) {
  return a / b + (a % b != 0);
}

Expr ifelse(const Expr& condition, const Expr& a, const Expr& b) {
  return select(detail::yields_truth(condition.node().op) ? condition : condition != 0, {b, a});
}

Expr select(const Expr& index, const std::vector<Expr>& options) {
  if (options.empty()) throw std::invalid_argument("select needs at least one option");
  std::vector<Expr> operands = options;
  operands.insert(operands.begin(), index);
  return operation(Op::select, std::move(operands));
}

Expr arg(std::size_t index) {
  return detail::variable(Op::argument, detail::kArguments, fmt::format("arg{}", index), index);
}

Expr problem_size_x() {
  return detail::problem_axis(0);
}
Expr problem_size_y() {
  return detail::problem_axis(1);
}
Expr problem_size_z() {
  return detail::problem_axis(2);
}

Expr device_attribute(std::string_view name) {
  const detail::DeviceField field = detail::device_field(name);
  if (field == nullptr) {
    throw std::invalid_argument(fmt::format("there is no device attribute '{}'", name));
  }
  return detail::variable(Op::device_attribute, detail::kDevice, std::string(name), 0, field);
}

}  // namespace warpgauge
