#include "launch/describe/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>

#include "launch/describe/evaluate.hpp"
#include "launch/describe/expr_node.hpp"

namespace warpgauge::detail {
namespace {

constexpr std::int64_t kMaxCount = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kMaxExtent = std::numeric_limits<unsigned>::max();

std::uint64_t count_of(const KernelSpec& spec, const char* role, const Expr& expr,
                       const Scope& scope, std::int64_t low, std::int64_t high) {
  const Value value = evaluate(expr, scope);
  if (const auto* integer = std::get_if<std::int64_t>(&value.variant())) {
    if (*integer >= low && *integer <= high) return *integer;
  }
  throw std::invalid_argument(fmt::format("{}: {} `{}` is {}, but must be an integer from {} to {}",
                                          spec.name, role, expr.text(), code_text(value), low,
                                          high));
}

dim3 dimensions(const KernelSpec& spec, const char* role, const Extents& extents,
                const Scope& scope, std::int64_t low) {
  const auto along = [&](std::size_t axis) {
    return static_cast<unsigned>(count_of(spec, role, extents[axis], scope, low, kMaxExtent));
  };
  return {along(0), along(1), along(2)};
}

const Expr* first_broken(const std::vector<Expr>& conditions, const Scope& scope) {
  for (const Expr& condition : conditions) {
    if (!holds(condition, scope)) return &condition;
  }
  return nullptr;
}

const Tunable* first_unlisted(const KernelSpec& spec, const Parameters& configuration) {
  for (const Tunable& tunable : spec.tunables) {
    const Value* value = configuration.find(tunable.name);
    const Values& values = tunable.values;
    if (value == nullptr || std::find(values.begin(), values.end(), *value) == values.end()) {
      return &tunable;
    }
  }
  return nullptr;
}

const Tunable* bare_tunable(const KernelSpec& spec, const Expr& expr) {
  for (const Tunable& tunable : spec.tunables) {
    if (expr.node().op == Op::tunable && expr.node().name == tunable.name) return &tunable;
  }
  return nullptr;
}

bool is_always_one(const KernelSpec& spec, const Expr& expr) {
  const Tunable* tunable = bare_tunable(spec, expr);
  return tunable != nullptr ? tunable->values == Values{1} : is_literal(expr, 1);
}

/// Without this, forgetting the problem size would launch nothing and say nothing.
void require_problem_size(const KernelSpec& spec, const ProblemSize& problem) {
  if (spec.problem || spec.problem_callback || problem != ProblemSize{}) return;
  throw std::invalid_argument(spec.name + ": the grid is empty, as no problem_size is declared");
}

void add_headers(const KernelSpec& spec, CompileRequest& request) {
  for (const Header& header : spec.headers) {
    request.options.push_back("--pre-include=" + header.name);
    if (header.text) request.headers.push_back({header.name, *header.text});
  }
}

}  // namespace

Parameters default_configuration(const KernelSpec& spec) {
  Parameters configuration;
  for (const Tunable& tunable : spec.tunables) {
    configuration.set(tunable.name, tunable.default_value);
  }
  return configuration;
}

const Tunable* block_tunable(const KernelSpec& spec) {
  const bool flat = is_always_one(spec, spec.block[1]) && is_always_one(spec, spec.block[2]);
  return flat ? bare_tunable(spec, spec.block[0]) : nullptr;
}

std::optional<std::string> refusal(const KernelSpec& spec, const Parameters& configuration,
                                   const DeviceAttributes& device) {
  if (const Tunable* tunable = first_unlisted(spec, configuration)) {
    const Value* value = configuration.find(tunable->name);
    return value == nullptr
               ? fmt::format("'{}' has no value", tunable->name)
               : fmt::format("{} is not among the values of '{}'", value->text(), tunable->name);
  }
  if (const Expr* broken = first_broken(spec.restrictions, {&configuration, &device})) {
    return fmt::format("the restriction `{}` does not hold", broken->text());
  }
  return std::nullopt;
}

bool allowed(const KernelSpec& spec, const Parameters& configuration,
             const DeviceAttributes& device) {
  return first_unlisted(spec, configuration) == nullptr &&
         first_broken(spec.restrictions, {&configuration, &device}) == nullptr;
}

CompileRequest compile_request(const KernelSpec& spec, const Parameters& configuration,
                               const DeviceAttributes& device) {
  const auto code = [&](const Expr& expr) {
    return code_text(evaluate(expr, {&configuration, &device}));
  };
  CompileRequest request{spec.source.text, spec.source.name, spec.name, {}, {}};
  for (const Expr& argument : spec.template_args) {
    request.name_expression += &argument == &spec.template_args.front() ? "<" : ", ";
    request.name_expression += code(argument);
  }
  if (!spec.template_args.empty()) request.name_expression += '>';
  for (const Expr& flag : spec.compiler_flags) {
    if (std::string text = code(flag); !text.empty()) request.options.push_back(std::move(text));
  }
  for (const auto& [name, value] : spec.defines) {
    request.options.push_back(fmt::format("-D{}={}", name, code(value)));
  }
  add_headers(spec, request);
  return request;
}

CompileRequest header_request(const KernelSpec& spec) {
  CompileRequest request{spec.source.text, spec.source.name, {}, {}, {}};
  for (const Expr& flag : spec.compiler_flags) {
    if (flag.node().inputs == 0) request.options.push_back(code_text(evaluate(flag, {})));
  }
  add_headers(spec, request);
  return request;
}

void process_arguments(const KernelSpec& spec, ArgumentView& arguments) {
  for (const auto& process : spec.argument_processors) process(arguments);
}

ProblemSize problem_size(const KernelSpec& spec, const ArgumentView& arguments) {
  if (spec.problem_callback) return spec.problem_callback(arguments);
  ProblemSize problem{};
  for (std::size_t axis = 0; spec.problem && axis < problem.size(); ++axis) {
    problem[axis] = count_of(spec, "the problem size", (*spec.problem)[axis],
                             {nullptr, nullptr, &arguments}, 0, kMaxCount);
  }
  return problem;
}

std::vector<std::optional<std::size_t>> buffer_counts(const KernelSpec& spec,
                                                      const ArgumentView& arguments) {
  std::vector<std::optional<std::size_t>> counts(arguments.size());
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = arguments.slot(i).count;
  for (const BufferSize& buffer : spec.buffers) {
    if (arguments.slot(buffer.argument).kind != ArgumentKind::pointer) {
      throw std::invalid_argument(
          fmt::format("{}: argument {} is declared as a buffer, but is no pointer", spec.name,
                      buffer.argument + 1));
    }
    counts[buffer.argument] = count_of(spec, "the buffer size", buffer.count,
                                       {nullptr, nullptr, &arguments}, 0, kMaxCount);
  }
  return counts;
}

Geometry geometry(const KernelSpec& spec, const Parameters& configuration,
                  const ProblemSize& problem, const ArgumentView& arguments,
                  const DeviceAttributes& device) {
  const Scope scope{&configuration, &device, &arguments, &problem};
  if (const Expr* broken = first_broken(spec.assertions, scope)) {
    throw std::invalid_argument(
        fmt::format("{}: the assertion `{}` does not hold", spec.name, broken->text()));
  }
  Geometry result;
  result.block = dimensions(spec, "the block size", spec.block, scope, 1);
  result.grid = dimensions(spec, "the grid size", spec.grid, scope, 0);
  result.shared_bytes = count_of(spec, "shared memory", spec.shared_bytes, scope, 0, kMaxExtent);
  const bool empty = result.grid.x == 0 || result.grid.y == 0 || result.grid.z == 0;
  const auto reads_problem = [](const Expr& expr) { return (expr.node().inputs & kProblem) != 0; };
  if (empty && std::any_of(spec.grid.begin(), spec.grid.end(), reads_problem)) {
    require_problem_size(spec, problem);
  }
  return result;
}

bool assertions_hold(const KernelSpec& spec, const Parameters& configuration,
                     const ProblemSize& problem, const ArgumentView& arguments,
                     const DeviceAttributes& device) {
  return first_broken(spec.assertions, {&configuration, &device, &arguments, &problem}) == nullptr;
}

std::vector<std::size_t> arguments_read(const KernelSpec& spec) {
  std::set<std::size_t> indices;
  const auto note = [&](const auto& expressions) {
    for (const Expr& expr : expressions) {
      for_each_node(expr, Op::argument, [&](const ExprNode& node) { indices.insert(node.index); });
    }
  };
  if (spec.problem) note(*spec.problem);
  note(spec.block);
  note(spec.grid);
  note(std::array{spec.shared_bytes});
  note(spec.assertions);
  return {indices.begin(), indices.end()};
}

}  // namespace warpgauge::detail
