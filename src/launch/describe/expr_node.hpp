// What an Expr is made of.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpgauge/launch/expr.hpp>

#include "launch/describe/device_attributes.hpp"

namespace warpgauge::detail {

/// These bound the stack and the time that any walk over an expression takes. Terms are counted
/// as if shared operands were written out.
constexpr std::size_t kMaxNesting = 100;
constexpr std::size_t kMaxTerms = 10'000;

enum class Op {
  literal,
  tunable,
  argument,
  problem_size,
  device_attribute,
  negate,
  logical_not,
  round,
  ceil,
  floor,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  equal,  // from here to logical_or, the result is 0 or 1
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  logical_and,
  logical_or,
  select,
};

/// What an expression reads, as a set of bits.
enum Dependence : unsigned { kTunables = 1, kArguments = 2, kProblem = 4, kDevice = 8 };

struct ExprNode {
  Op op = Op::literal;
  Value constant = 0;
  std::string name;       // of a tunable or a device attribute
  std::size_t index = 0;  // of an argument or an axis
  DeviceField field = nullptr;
  std::vector<Expr> operands;
  unsigned inputs = 0;
  std::size_t nesting = 1;
  std::size_t terms = 1;
};

Expr tunable_named(std::string name);
Expr problem_axis(std::size_t axis);
/// Throws beyond the limits above.
Expr operation(Op op, std::vector<Expr> operands);
[[noreturn]] void throw_too_deep();

/// As capture files spell it.
std::string_view spelling(Op op);
/// The operation with that spelling and number of operands.
std::optional<Op> operation_spelled(std::string_view text, std::size_t operands);

bool is_literal(const Expr& expr, const Value& value);
/// Throws if `expr` reads more than `inputs`. `role` starts the message: "a restriction".
void require_inputs(const Expr& expr, unsigned inputs, std::string_view role);

/// Calls `visit` for every node of the kind `op`.
template <typename F>
void for_each_node(const Expr& expr, Op op, const F& visit) {
  if (expr.node().op == op) visit(expr.node());
  for (const Expr& operand : expr.node().operands) for_each_node(operand, op, visit);
}

}  // namespace warpgauge::detail
