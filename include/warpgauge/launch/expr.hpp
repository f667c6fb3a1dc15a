// Expressions over a kernel's tunables, arguments, problem size and device.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <warpgauge/parameters.hpp>

namespace warpgauge {

namespace detail {
struct ExprNode;
}

/// An immutable formula that yields a Value. Operators work as in C++, on 64-bit integers and
/// reals; truth values are 1 and 0, and `+` also joins two texts. Overflow, division by zero and
/// excessive nesting throw std::invalid_argument.
class Expr {
 public:
  template <typename T, std::enable_if_t<std::is_constructible_v<Value, T>, int> = 0>
  Expr(T constant) : node_(literal(Value(std::move(constant)))) {}
  explicit Expr(std::shared_ptr<const detail::ExprNode> node) : node_(std::move(node)) {}

  /// As a formula, for messages.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] const detail::ExprNode& node() const { return *node_; }

 private:
  static std::shared_ptr<const detail::ExprNode> literal(Value constant);

  std::shared_ptr<const detail::ExprNode> node_;
};

Expr operator+(const Expr& a);
Expr operator-(const Expr& a);
Expr operator!(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator==(const Expr& a, const Expr& b);
Expr operator!=(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr operator&&(const Expr& a, const Expr& b);
Expr operator||(const Expr& a, const Expr& b);

/// These three yield integers.
Expr round(const Expr& a);
Expr ceil(const Expr& a);
Expr floor(const Expr& a);
/// a / b rounded up, for a >= 0 and b > 0.
Expr div_ceil(const Expr& a, const Expr& b);
/// options[index].
Expr select(const Expr& index, const std::vector<Expr>& options);
/// condition ? a : b.
Expr ifelse(const Expr& condition, const Expr& a, const Expr& b);

/// The launch's argument at `index`, counted from 0.
Expr arg(std::size_t index);
Expr problem_size_x();
Expr problem_size_y();
Expr problem_size_z();
/// A property of the GPU, such as "WARP_SIZE" or "MULTIPROCESSOR_COUNT".
Expr device_attribute(std::string_view name);

namespace detail {
template <std::size_t... Indices>
std::array<Expr, sizeof...(Indices)> args_at(std::index_sequence<Indices...> /*indices*/) {
  return {arg(Indices)...};
}
}  // namespace detail

/// The first N arguments: `const auto [n, v] = args<2>();`
template <std::size_t N>
std::array<Expr, N> args() {
  return detail::args_at(std::make_index_sequence<N>());
}

}  // namespace warpgauge
