#include "sweep/registry.hpp"

#include <map>
#include <regex>

#include <warpgauge/benchmark.hpp>

#include "common/text.hpp"

namespace warpgauge {
namespace detail {

std::deque<Definition>& registry() {
  static std::deque<Definition> definitions;
  return definitions;
}

Definition& new_definition(std::string name, std::string compiler) {
  Definition& definition = registry().emplace_back();
  definition.name = std::move(name);
  definition.compiler = std::move(compiler);
  definition.tables.emplace_back();
  return definition;
}

std::string type_name(const std::type_info& type) {
  static const std::map<std::string, std::string> short_names = {
      {"__half", "half"},       {"__nv_bfloat16", "bf16"},
      {"hip_bfloat16", "bf16"}, {"__hip_bfloat16", "bf16"},
      {"short", "int16"},       {"unsigned short", "uint16"},
      {"int", "int32"},         {"unsigned int", "uint32"},
      {"long", "int64"},        {"unsigned long", "uint64"},
      {"long long", "int64"},   {"unsigned long long", "uint64"},
      {"signed char", "int8"},  {"unsigned char", "uint8"}};
  const std::string name = demangled(type.name());
  // On AMD's cards float4 and its kin are instances of a template.
  static const std::regex vector(R"(HIP_vector_type<(?:(u)nsigned )?(\w+) ?(long)?, (\d)u>)");
  if (std::regex_match(name, vector)) return std::regex_replace(name, vector, "$1$2$3$4");
  const auto found = short_names.find(name);
  return found == short_names.end() ? name : found->second;
}

namespace {

AxisTable open_axis(std::string name, Role role, const Values& values) {
  AxisTable table{{{std::move(name), role}}, {}, true};
  for (const Value& value : values) table.rows.push_back({value});
  return table;
}

AxisTable listed_axes(const std::vector<std::string>& names, Role role, std::vector<Values> rows) {
  AxisTable table{{}, std::move(rows), false};
  for (const std::string& name : names) table.axes.push_back({name, role});
  return table;
}

}  // namespace
}  // namespace detail

using detail::Role;

Benchmark Benchmark::workload(std::string axis, const Values& values) {
  definition_->tables.push_back(detail::open_axis(std::move(axis), Role::workload, values));
  return *this;
}

Benchmark Benchmark::tune(std::string axis, const Values& values) {
  definition_->tables.push_back(detail::open_axis(std::move(axis), Role::tuning, values));
  return *this;
}

Benchmark Benchmark::workload_list(const std::vector<std::string>& axes, std::vector<Values> rows) {
  definition_->tables.push_back(detail::listed_axes(axes, Role::workload, std::move(rows)));
  return *this;
}

Benchmark Benchmark::tune_list(const std::vector<std::string>& axes, std::vector<Values> rows) {
  definition_->tables.push_back(detail::listed_axes(axes, Role::tuning, std::move(rows)));
  return *this;
}

Benchmark Benchmark::where(std::function<bool(const Parameters&)> allows) {
  definition_->restrictions.push_back(std::move(allows));
  return *this;
}

Benchmark Benchmark::cache(Cache mode) {
  definition_->cache = mode;
  return *this;
}

Benchmark Benchmark::no_heuristic() {
  definition_->heuristic = false;
  return *this;
}

Benchmark Benchmark::ship(Parameters configuration) {
  return ship_on("", std::move(configuration));
}

Benchmark Benchmark::ship_on(std::string gpu, Parameters configuration) {
  definition_->shipped.push_back({std::move(gpu), std::move(configuration)});
  return *this;
}

Benchmark Benchmark::mark(std::string label, Parameters settings) {
  definition_->marks.push_back({std::move(label), std::move(settings)});
  return *this;
}

Benchmark Benchmark::reference_for(std::string benchmark) {
  definition_->reference_for.push_back(std::move(benchmark));
  return *this;
}

}  // namespace warpgauge
