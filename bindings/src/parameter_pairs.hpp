// Values as int, float and str, and parameters as lists of pairs.
#pragma once

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <warpgauge/parameters.hpp>

namespace warpgauge::python {

using Pairs = std::vector<std::pair<std::string, Value::Variant>>;

inline Value value_from(const Value::Variant& variant) {
  return std::visit([](const auto& each) { return Value(each); }, variant);
}

inline Parameters parameters_from(const Pairs& pairs) {
  Parameters parameters;
  for (const auto& [axis, value] : pairs) parameters.set(axis, value_from(value));
  return parameters;
}

inline Pairs pairs_of(const Parameters& parameters) {
  Pairs pairs;
  for (const Setting& setting : parameters)
    pairs.emplace_back(setting.axis, setting.value.variant());
  return pairs;
}

}  // namespace warpgauge::python
