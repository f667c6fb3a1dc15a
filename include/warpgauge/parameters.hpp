// The values that axes take.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace warpgauge {

/// An integer, a real number or a text.
class Value {
 public:
  using Variant = std::variant<std::int64_t, double, std::string>;

  template <typename T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
  Value(T number) : value_(static_cast<std::int64_t>(number)) {}
  Value(double number) : value_(number) {}
  Value(std::string text) : value_(std::move(text)) {}
  Value(const char* text) : value_(std::string(text)) {}

  [[nodiscard]] const Variant& variant() const { return value_; }
  /// As it appears in run names.
  [[nodiscard]] std::string text() const;

  friend bool operator==(const Value& a, const Value& b) {
    return a.value_.index() == b.value_.index() ? a.value_ == b.value_ : a.text() == b.text();
  }
  friend bool operator!=(const Value& a, const Value& b) { return !(a == b); }

 private:
  Variant value_;
};

using Values = std::vector<Value>;

/// first, 2 × first, 4 × first, … up to last.
Values doubling(std::int64_t first, std::int64_t last);
/// first, first + step, … up to last.
Values range(std::int64_t first, std::int64_t last, std::int64_t step = 1);

struct Setting {
  std::string axis;
  Value value;
};

/// One value for each of some axes, in declared order.
class Parameters {
 public:
  Parameters() = default;
  Parameters(std::initializer_list<Setting> settings) : settings_(settings) {}

  /// Throws std::invalid_argument for an unknown axis, or a value that T cannot hold.
  template <typename T = std::int64_t>
  [[nodiscard]] T get(std::string_view axis) const {
    const Value& value = at(axis);
    if constexpr (std::is_same_v<T, std::string>) {
      return value.text();
    } else {
      if (const auto* integer = std::get_if<std::int64_t>(&value.variant())) {
        const auto converted = static_cast<T>(*integer);
        if (std::is_floating_point_v<T>) return converted;
        const bool lost_sign = std::is_unsigned_v<T> && *integer < 0;
        if (!lost_sign && static_cast<std::int64_t>(converted) == *integer) return converted;
      }
      if constexpr (std::is_floating_point_v<T>) {
        if (const auto* real = std::get_if<double>(&value.variant())) return static_cast<T>(*real);
      }
      throw std::invalid_argument("axis '" + std::string(axis) + "' is " + value.text() +
                                  ", which does not fit the type asked for");
    }
  }

  /// Null when there is no such axis.
  [[nodiscard]] const Value* find(std::string_view axis) const;
  /// Whether every setting of `other` is also here.
  [[nodiscard]] bool includes(const Parameters& other) const;
  /// Replaces the axis's value, or appends the axis.
  void set(const std::string& axis, Value value);

  [[nodiscard]] auto begin() const { return settings_.begin(); }
  [[nodiscard]] auto end() const { return settings_.end(); }
  [[nodiscard]] std::size_t size() const { return settings_.size(); }

 private:
  [[nodiscard]] const Value& at(std::string_view axis) const;

  std::vector<Setting> settings_;
};

}  // namespace warpgauge
