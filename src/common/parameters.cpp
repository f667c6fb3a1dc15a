#include <warpgauge/parameters.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace warpgauge {

std::string Value::text() const {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, value_);
}

// These run during static initialisation, where an exception would abort. Bad arguments give an
// empty axis instead, which the sweep reports by name.
Values doubling(std::int64_t first, std::int64_t last) {
  Values values;
  for (std::int64_t value = first; value > 0 && value <= last; value *= 2) {
    values.emplace_back(value);
    if (value > last / 2) break;
  }
  return values;
}

Values range(std::int64_t first, std::int64_t last, std::int64_t step) {
  Values values;
  for (std::int64_t value = first; step > 0 && value <= last; value += step) {
    values.emplace_back(value);
    if (value > last - step) break;
  }
  return values;
}

const Value* Parameters::find(std::string_view axis) const {
  const auto found =
      std::find_if(begin(), end(), [&](const Setting& setting) { return setting.axis == axis; });
  return found == end() ? nullptr : &found->value;
}

bool Parameters::includes(const Parameters& other) const {
  return std::all_of(other.begin(), other.end(), [&](const Setting& setting) {
    const Value* own = find(setting.axis);
    return own != nullptr && *own == setting.value;
  });
}

void Parameters::set(const std::string& axis, Value value) {
  for (Setting& setting : settings_) {
    if (setting.axis == axis) {
      setting.value = std::move(value);
      return;
    }
  }
  settings_.push_back({axis, std::move(value)});
}

const Value& Parameters::at(std::string_view axis) const {
  if (const Value* value = find(axis)) return *value;
  throw std::invalid_argument(fmt::format("the benchmark has no axis '{}'", axis));
}

}  // namespace warpgauge
