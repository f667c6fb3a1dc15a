#include "launch/describe/spec_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "launch/describe/evaluate.hpp"
#include "launch/describe/expr_node.hpp"

namespace warpgauge::detail {
namespace {

// Writing.

Json value_json(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value.variant());
}

Json call_json(std::string_view name, Json operands) {
  return {{"operator", std::string(name)}, {"operands", std::move(operands)}};
}

Json expr_json(const Expr& expr) {
  const ExprNode& node = expr.node();
  if (node.op == Op::literal) return value_json(node.constant);
  if (node.op == Op::tunable) return call_json("parameter", Json::array({node.name}));
  if (node.op == Op::problem_size) return call_json("problem_size", Json::array({node.index}));
  if (node.op == Op::device_attribute) {
    return call_json("device_attribute", Json::array({node.name}));
  }
  Json operands = Json::array();
  for (const Expr& operand : node.operands) operands.push_back(expr_json(operand));
  return call_json(spelling(node.op), std::move(operands));
}

/// Folded, because Kernel Launcher's reader takes only constants and bare tunables in places.
Json expr_json(const Expr& expr, const ArgumentView& arguments) {
  return expr_json(fold(expr, {nullptr, nullptr, &arguments}));
}

template <typename Expressions>
Json list_json(const Expressions& expressions, const ArgumentView& arguments) {
  Json list = Json::array();
  for (const Expr& expr : expressions) list.push_back(expr_json(expr, arguments));
  return list;
}

// Reading. Messages never quote JSON, since printing recurses without a limit.

const Json* optional_field(const Json& object, const char* name) {
  if (!object.is_object()) throw std::invalid_argument("expected an object");
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

/// Calls `read` with the field, and puts the field's name before any complaint.
template <typename F>
auto field(const Json& object, const char* name, const F& read) {
  const Json* found = optional_field(object, name);
  try {
    if (found == nullptr) throw std::invalid_argument("missing");
    return read(*found);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", name, error.what()));
  }
}

const Json* list_from(const Json& json) {
  if (!json.is_array()) throw std::invalid_argument("expected a list");
  return &json;
}

/// An absent list is an empty one.
void for_each_in(const Json& object, const char* name,
                 const std::function<void(const Json&)>& read) {
  if (optional_field(object, name) == nullptr) return;
  field(object, name, [&](const Json& list) {
    for (const Json& item : *list_from(list)) read(item);
  });
}

std::string text_from(const Json& json) {
  if (!json.is_string()) throw std::invalid_argument("expected a text");
  return json.get<std::string>();
}

Value value_from(const Json& json) {
  if (json.is_null()) return "";
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_number_float()) return json.get<double>();
  if (!json.is_number_integer()) throw std::invalid_argument("expected a number or a text");
  const auto integer = json.get<std::int64_t>();
  if (json.is_number_unsigned() && integer < 0) throw std::invalid_argument("integer overflow");
  return integer;
}

Expr expr_from(const Json& json, std::size_t nesting = 1) {
  if (nesting > kMaxNesting) throw_too_deep();
  if (!json.is_object()) return value_from(json);
  const std::string name = field(json, "operator", text_from);
  const Json& list = *field(json, "operands", list_from);
  if (list.size() == 1) {
    const Json& only = list.front();
    if (name == "parameter") return tunable_named(text_from(only));
    if (name == "device_attribute") return device_attribute(text_from(only));
    if (name == "+") return expr_from(only, nesting + 1);
    if (name == "problem_size") {
      if (only.is_number_integer() && only.get<std::size_t>() < 3) {
        return problem_axis(only.get<std::size_t>());
      }
      throw std::invalid_argument("the axis of problem_size must be 0, 1 or 2");
    }
  }
  const std::optional<Op> op = operation_spelled(name, list.size());
  if (!op) {
    throw std::invalid_argument(
        fmt::format("there is no operator '{}' with {} operands", name, list.size()));
  }
  std::vector<Expr> operands;
  for (const Json& operand : list) operands.push_back(expr_from(operand, nesting + 1));
  return operation(*op, std::move(operands));
}

Extents extents_from(const Json& json) {
  Extents extents = {1, 1, 1};
  if (list_from(json)->empty() || json.size() > extents.size()) {
    throw std::invalid_argument("expected one to three sizes");
  }
  for (std::size_t axis = 0; axis < json.size(); ++axis) extents[axis] = expr_from(json[axis]);
  return extents;
}

ProblemSize problem_from(const Json& json) {
  const Extents extents = extents_from(json);
  ProblemSize problem{};
  for (std::size_t axis = 0; axis < problem.size(); ++axis) {
    const Value value = evaluate(extents[axis]);
    const auto* extent = std::get_if<std::int64_t>(&value.variant());
    if (extent == nullptr || *extent < 0) throw std::invalid_argument("expected whole numbers");
    problem[axis] = *extent;
  }
  return problem;
}

void read_tunable(const Json& json, KernelBuilder& builder) {
  Values values;
  for_each_in(json, "values", [&](const Json& value) { values.push_back(value_from(value)); });
  std::vector<double> priors;
  for_each_in(json, "priors", [&](const Json& prior) {
    if (!prior.is_number()) throw std::invalid_argument("expected numbers");
    priors.push_back(prior.get<double>());
  });
  std::optional<Value> default_value;
  const Json* declared = optional_field(json, "default_declared");
  if (json.contains("default") && (declared == nullptr || *declared != false)) {
    default_value = value_from(json["default"]);
  }
  builder.tune(field(json, "name", text_from), std::move(values), default_value, std::move(priors));
}

KernelSource in_memory(SourceText source) {
  return KernelSource::text(std::move(source.text), std::move(source.name));
}

KernelSource source_from(const Json& kernel, const std::string& directory) {
  if (optional_field(kernel, "source") == nullptr) {
    return in_memory(read_source(field(kernel, "file", text_from), directory));
  }
  std::string code = field(kernel, "source", text_from);
  if (optional_field(kernel, "source_name") == nullptr) return KernelSource::text(std::move(code));
  return KernelSource::text(std::move(code), field(kernel, "source_name", text_from));
}

KernelSource header_from(const Json& header, const std::string& directory) {
  const std::string name = field(header, "file", text_from);
  if (optional_field(header, "content") != nullptr) {
    return KernelSource::text(field(header, "content", text_from), name);
  }
  const std::optional<SourceText> found = find_source(name, directory);
  return found ? in_memory(*found) : KernelSource(name);
}

void read_kernel(const Json& kernel, const std::string& directory, KernelBuilder& builder) {
  for_each_in(kernel, "compile_flags",
              [&](const Json& flag) { builder.compiler_flags(expr_from(flag)); });
  for_each_in(kernel, "template_args",
              [&](const Json& argument) { builder.template_args(expr_from(argument)); });
  for_each_in(kernel, "headers",
              [&](const Json& header) { builder.include_header(header_from(header, directory)); });
  if (optional_field(kernel, "defines") != nullptr) {
    field(kernel, "defines", [&](const Json& defines) {
      if (!defines.is_object()) throw std::invalid_argument("expected an object");
      for (const auto& entry : defines.items()) {
        builder.define(entry.key(), expr_from(entry.value()));
      }
    });
  }
  if (optional_field(kernel, "shared_memory") != nullptr) {
    field(kernel, "shared_memory",
          [&](const Json& bytes) { builder.shared_memory(expr_from(bytes)); });
  }
  const Extents block = field(kernel, "block_size", extents_from);
  const Extents grid = field(kernel, "grid_size", extents_from);
  builder.block_size(block[0], block[1], block[2]).grid_size(grid[0], grid[1], grid[2]);
}

}  // namespace

Json config_space_json(const KernelSpec& spec, const ArgumentView& arguments) {
  Json parameters = Json::array();
  for (const Tunable& tunable : spec.tunables) {
    Json values = Json::array();
    for (const Value& value : tunable.values) values.push_back(value_json(value));
    parameters.push_back({{"name", tunable.name},
                          {"values", std::move(values)},
                          {"priors", tunable.priors},
                          {"default", value_json(tunable.default_value)},
                          {"default_declared", tunable.default_declared}});
  }
  std::vector<Expr> conditions = spec.restrictions;
  conditions.insert(conditions.end(), spec.assertions.begin(), spec.assertions.end());
  return {{"parameters", std::move(parameters)},
          {"restrictions", list_json(conditions, arguments)}};
}

Json kernel_json(const KernelSpec& spec, const ArgumentView& arguments) {
  Json defines = Json::object();
  for (const auto& [name, value] : spec.defines) defines[name] = expr_json(value, arguments);
  Json headers = Json::array();
  for (const Header& header : spec.headers) {
    headers.push_back(
        {{"file", header.name}, {"content", header.text ? Json(*header.text) : Json()}});
  }
  // Always the text, never `file`: the capture must outlive edits to the source.
  return {{"name", spec.name},
          {"source", spec.source.text},
          {"source_name", spec.source.name},
          {"compile_flags", list_json(spec.compiler_flags, arguments)},
          {"template_args", list_json(spec.template_args, arguments)},
          {"defines", std::move(defines)},
          {"shared_memory", expr_json(spec.shared_bytes, arguments)},
          {"block_size", list_json(spec.block, arguments)},
          {"grid_size", list_json(spec.grid, arguments)},
          {"headers", std::move(headers)}};
}

std::shared_ptr<const KernelSpec> spec_from_json(const Json& capture,
                                                 const std::string& directory) {
  KernelBuilder builder = field(capture, "kernel", [&](const Json& kernel) {
    return KernelBuilder(field(kernel, "name", text_from), source_from(kernel, directory));
  });
  const ProblemSize problem = field(capture, "problem_size", problem_from);
  builder.tuning_key(field(capture, "key", text_from))
      .problem_size(problem[0], problem[1], problem[2]);
  field(capture, "config_space", [&](const Json& space) {
    for_each_in(space, "parameters", [&](const Json& tunable) { read_tunable(tunable, builder); });
    // Assertions arrive as restrictions, and may read the problem size.
    for_each_in(space, "restrictions", [&](const Json& condition) {
      builder.restriction(fold(expr_from(condition), {nullptr, nullptr, nullptr, &problem}));
    });
  });
  field(capture, "kernel", [&](const Json& kernel) { read_kernel(kernel, directory, builder); });
  return make_spec(builder);
}

}  // namespace warpgauge::detail
