#include "python_definition.hpp"

#include <warpgauge/benchmark.hpp>

#include "parameter_pairs.hpp"
#include "python_case.hpp"

namespace warpgauge::python {
namespace {

using detail::Definition;
using Rows = std::vector<std::vector<Value::Variant>>;

void construct(Definition* place, std::string name, std::string compiler, nb::object body) {
  Definition& definition = *new (place) Definition;
  definition.name = std::move(name);
  definition.compiler = std::move(compiler);
  definition.tables.push_back({{}, {Values()}});  // no compile-time axes, and so one body
  definition.bodies.push_back(python_body(std::move(body)));
}

void add_axes(Definition& definition, const std::vector<std::string>& names, bool tuning,
              const Rows& rows, bool open) {
  detail::AxisTable& table = definition.tables.emplace_back();
  for (const std::string& name : names)
    table.axes.push_back({name, tuning ? detail::Role::tuning : detail::Role::workload});
  for (const auto& row : rows) {
    Values& values = table.rows.emplace_back();
    for (const Value::Variant& each : row) values.push_back(value_from(each));
  }
  table.open = open;
}

void restrict_to(Definition& definition, nb::object allows) {
  Benchmark(definition).where([allows = hold(std::move(allows))](const Parameters& parameters) {
    return call<bool>(allows, pairs_of(parameters));
  });
}

}  // namespace

void bind_definition(nb::module_& module) {
  nb::class_<Definition>(module, "Definition")
      .def("__init__", construct)
      .def("add_axes", add_axes)
      .def("restrict_to", restrict_to)
      .def("ship_on",
           [](Definition& definition, std::string gpu, const Pairs& pairs) {
             Benchmark(definition).ship_on(std::move(gpu), parameters_from(pairs));
           })
      .def("mark",
           [](Definition& definition, std::string label, const Pairs& pairs) {
             Benchmark(definition).mark(std::move(label), parameters_from(pairs));
           })
      .def("keep_cache_hot", [](Definition& definition) { definition.cache = Cache::hot; })
      .def_rw("reference_for", &Definition::reference_for)
      .def_rw("heuristic", &Definition::heuristic);
}

}  // namespace warpgauge::python
