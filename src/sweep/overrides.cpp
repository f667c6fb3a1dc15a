#include "sweep/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>

#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

template <typename T>
std::optional<T> parse_number(const std::string& text) {
  T number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

template <typename T>
bool column_has(const AxisTable& table, std::size_t column) {
  return std::any_of(table.rows.begin(), table.rows.end(), [&](const Values& row) {
    return std::holds_alternative<T>(row[column].variant());
  });
}

// The registered values say which kind the body expects.
Value parse_value(const std::string& text, const AxisTable& table, std::size_t column) {
  if (column_has<std::string>(table, column)) return text;
  if (const auto integer = parse_number<std::int64_t>(text)) return *integer;
  const bool takes_reals = column_has<double>(table, column);
  if (const auto real = parse_number<double>(text); real && std::isfinite(*real)) {
    if (takes_reals) return *real;
    constexpr double kLargestExact = 0x1p53;
    if (*real == std::floor(*real) && std::abs(*real) <= kLargestExact) {
      return static_cast<std::int64_t>(*real);
    }
  }
  throw UsageError(fmt::format("--axis {}: '{}' is not {}", table.axes[column].name, text,
                               takes_reals ? "a number" : "a whole number"));
}

void apply(const AxisOverride& change, AxisTable& table, std::size_t column) {
  Values wanted;
  for (const std::string& text : change.values) {
    Value value = parse_value(text, table, column);
    if (std::count(wanted.begin(), wanted.end(), value) == 0) wanted.push_back(std::move(value));
  }
  auto& rows = table.rows;
  if (table.open) {
    rows.clear();
    for (const Value& value : wanted) rows.push_back({value});
    return;
  }
  const auto unwanted = [&](const Values& row) {
    return std::count(wanted.begin(), wanted.end(), row[column]) == 0;
  };
  rows.erase(std::remove_if(rows.begin(), rows.end(), unwanted), rows.end());
}

}  // namespace

AxisOverride parse_override(const std::string& text) {
  const std::size_t equals = text.find('=');
  AxisOverride parsed{text.substr(0, equals), {}};
  if (equals != std::string::npos) {
    std::istringstream list(text.substr(equals + 1) + ",");
    for (std::string value; std::getline(list >> std::ws, value, ',');) {
      parsed.values.push_back(value);
    }
  }
  if (parsed.axis.empty() || parsed.values.empty() ||
      std::count(parsed.values.begin(), parsed.values.end(), "") != 0) {
    throw UsageError(fmt::format("--axis '{}': expected NAME=VALUE,VALUE,...", text));
  }
  return parsed;
}

std::vector<AxisTable> overridden(std::vector<AxisTable> tables,
                                  const std::vector<AxisOverride>& overrides) {
  for (const AxisOverride& change : overrides) {
    for (AxisTable& table : tables) {
      for (std::size_t column = 0; column < table.axes.size(); ++column) {
        if (table.axes[column].name == change.axis) apply(change, table, column);
      }
    }
  }
  return tables;
}

}  // namespace warpgauge::detail
