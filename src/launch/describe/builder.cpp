#include <warpgauge/launch/builder.hpp>

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "common/text.hpp"
#include "launch/describe/expr_node.hpp"
#include "launch/describe/identifier.hpp"
#include "launch/describe/spec.hpp"
#include "launch/support/environment.hpp"

namespace warpgauge {

using detail::Extents;
using detail::KernelSpec;
using detail::Tunable;

struct KernelBuilder::Draft {
  KernelSpec spec;  // lacks what the members below decide
  KernelSource source;
  std::vector<KernelSource> headers = {};
  std::optional<Extents> block = {};
  std::optional<Extents> grid = {};
};

namespace {

constexpr unsigned kAtCompileTime = detail::kTunables | detail::kDevice;
constexpr unsigned kAtLaunch = kAtCompileTime | detail::kArguments | detail::kProblem;

const Tunable* find_tunable(const KernelSpec& spec, const std::string& name) {
  const auto found = std::find_if(spec.tunables.begin(), spec.tunables.end(),
                                  [&](const Tunable& tunable) { return tunable.name == name; });
  return found == spec.tunables.end() ? nullptr : &*found;
}

void require_tunable(const KernelSpec& spec, const std::string& name) {
  if (find_tunable(spec, name) != nullptr) return;
  throw std::invalid_argument(fmt::format("the kernel {} has no tunable '{}'", spec.name, name));
}

Expr checked(const KernelSpec& spec, const Expr& expr, unsigned inputs, std::string_view role) {
  detail::require_inputs(expr, inputs, role);
  detail::for_each_node(expr, detail::Op::tunable,
                        [&](const detail::ExprNode& node) { require_tunable(spec, node.name); });
  return expr;
}

Extents checked(const KernelSpec& spec, Extents extents, unsigned inputs, std::string_view role) {
  for (const Expr& extent : extents) checked(spec, extent, inputs, role);
  return extents;
}

void check_tunable(const Tunable& tunable) {
  const auto refuse = [&](std::string_view problem) {
    throw std::invalid_argument(fmt::format("the tunable '{}' {}", tunable.name, problem));
  };
  if (tunable.name.empty()) refuse("needs a name");
  if (tunable.values.empty()) refuse("has no values");
  std::set<std::string> seen;
  for (const Value& value : tunable.values) {
    if (!seen.insert(value.text()).second) refuse(fmt::format("lists {} twice", value.text()));
    const auto* real = std::get_if<double>(&value.variant());
    if (real != nullptr && !std::isfinite(*real)) refuse("has a value that is not finite");
  }
  if (seen.count(tunable.default_value.text()) == 0) {
    refuse(fmt::format("has the default {}, which is not among its values",
                       tunable.default_value.text()));
  }
  if (tunable.priors.size() != tunable.values.size()) refuse("needs one prior for each value");
  for (const double prior : tunable.priors) {
    if (!std::isfinite(prior) || prior < 0) refuse("has a prior that is negative or not finite");
  }
}

/// The tunable called `stem_x` for axis 0, and so on, in either case. `stem` alone also means x.
std::optional<Expr> conventional(const KernelSpec& spec, std::initializer_list<const char*> stems,
                                 std::size_t axis) {
  for (const char* stem : stems) {
    const std::string name = fmt::format("{}_{}", stem, "xyz"[axis]);
    for (const Tunable& tunable : spec.tunables) {
      const auto is = [&](const char* text) { return strcasecmp(tunable.name.c_str(), text) == 0; };
      if (is(name.c_str()) || (axis == 0 && is(stem))) return detail::tunable_named(tunable.name);
    }
  }
  return std::nullopt;
}

Expr blocks_along(std::size_t axis, const Expr& divisor) {
  const Expr extent = detail::problem_axis(axis);
  return detail::is_literal(divisor, 1) ? extent : div_ceil(extent, divisor);
}

Expr default_block(const KernelSpec& spec, std::size_t axis) {
  return conventional(spec, {"block_size", "block_dim", "block"}, axis).value_or(1);
}

Expr default_grid(const KernelSpec& spec, std::size_t axis) {
  if (const auto blocks = conventional(spec, {"grid_size", "grid_dim", "grid"}, axis)) {
    return *blocks;
  }
  const auto divisor = conventional(spec, {"grid_div", "grid_divisor"}, axis);
  return blocks_along(axis, divisor.value_or(spec.block[axis]));
}

}  // namespace

KernelBuilder::KernelBuilder(std::string name, KernelSource source)
    : draft_(std::make_unique<Draft>(Draft{{}, std::move(source)})) {
  if (name.empty()) throw std::invalid_argument("a kernel needs a name");
  draft_->spec.key = name;
  draft_->spec.name = std::move(name);
}

KernelBuilder::KernelBuilder(const KernelBuilder& other)
    : draft_(std::make_unique<Draft>(*other.draft_)) {}

KernelBuilder& KernelBuilder::operator=(const KernelBuilder& other) {
  if (this != &other) *draft_ = *other.draft_;
  return *this;
}

KernelBuilder::~KernelBuilder() = default;

Expr KernelBuilder::tune(std::string name, Values values, std::optional<Value> default_value,
                         std::vector<double> priors) {
  if (find_tunable(draft_->spec, name) != nullptr) {
    throw std::invalid_argument(fmt::format("the tunable '{}' is declared twice", name));
  }
  const bool declared = default_value.has_value();
  if (!declared) default_value = values.empty() ? Value(0) : values.front();
  // Values of different types can be equal, and it is the listed one that reaches the compiler.
  const auto listed = std::find(values.begin(), values.end(), *default_value);
  if (listed != values.end()) default_value = *listed;
  if (priors.empty()) priors.assign(values.size(), 1);

  Tunable tunable{name, std::move(values), std::move(priors), *default_value, declared};
  check_tunable(tunable);
  draft_->spec.tunables.push_back(std::move(tunable));
  return detail::tunable_named(std::move(name));
}

Expr KernelBuilder::tune_define(const std::string& name, Values values,
                                std::optional<Value> default_value) {
  Expr tunable = tune(name, std::move(values), std::move(default_value));
  define(name, tunable);
  return tunable;
}

std::array<Expr, 3> KernelBuilder::tune_block_size(Values x, Values y, Values z) {
  draft_->block =
      Extents{tune_define("BLOCK_SIZE_X", std::move(x)), tune_define("BLOCK_SIZE_Y", std::move(y)),
              tune_define("BLOCK_SIZE_Z", std::move(z))};
  return *draft_->block;
}

Expr KernelBuilder::operator[](const std::string& name) const {
  require_tunable(draft_->spec, name);
  return detail::tunable_named(name);
}

KernelBuilder& KernelBuilder::restriction(const Expr& condition) {
  KernelSpec& spec = draft_->spec;
  spec.restrictions.push_back(checked(spec, condition, kAtCompileTime, "a restriction"));
  return *this;
}

KernelBuilder& KernelBuilder::assertion(const Expr& condition) {
  KernelSpec& spec = draft_->spec;
  spec.assertions.push_back(checked(spec, condition, kAtLaunch, "an assertion"));
  return *this;
}

KernelBuilder& KernelBuilder::tuning_key(std::string key) {
  if (key.empty()) throw std::invalid_argument("the tuning key is empty");
  draft_->spec.key = std::move(key);
  return *this;
}

KernelBuilder& KernelBuilder::problem_size(const Expr& x, const Expr& y, const Expr& z) {
  KernelSpec& spec = draft_->spec;
  spec.problem = checked(spec, Extents{x, y, z}, detail::kArguments, "the problem size");
  spec.problem_callback = nullptr;
  return *this;
}

KernelBuilder& KernelBuilder::problem_size(
    std::function<ProblemSize(const ArgumentView&)> compute) {
  if (!compute) throw std::invalid_argument("the function for the problem size is empty");
  draft_->spec.problem.reset();
  draft_->spec.problem_callback = std::move(compute);
  return *this;
}

KernelBuilder& KernelBuilder::block_size(const Expr& x, const Expr& y, const Expr& z) {
  draft_->block = checked(draft_->spec, Extents{x, y, z}, kAtLaunch, "the block");
  return *this;
}

KernelBuilder& KernelBuilder::grid_size(const Expr& x, const Expr& y, const Expr& z) {
  draft_->grid = checked(draft_->spec, Extents{x, y, z}, kAtLaunch, "the grid");
  return *this;
}

KernelBuilder& KernelBuilder::grid_divisors(const Expr& x, const Expr& y, const Expr& z) {
  return grid_size(blocks_along(0, x), blocks_along(1, y), blocks_along(2, z));
}

KernelBuilder& KernelBuilder::shared_memory(const Expr& bytes) {
  draft_->spec.shared_bytes = checked(draft_->spec, bytes, kAtLaunch, "shared memory");
  return *this;
}

KernelBuilder& KernelBuilder::buffer(const Expr& argument, const Expr& count) {
  if (argument.node().op != detail::Op::argument) {
    throw std::invalid_argument(
        fmt::format("a buffer is a kernel argument, which `{}` is not", argument.text()));
  }
  KernelSpec& spec = draft_->spec;
  spec.buffers.push_back(
      {argument.node().index, checked(spec, count, detail::kArguments, "a buffer's size")});
  return *this;
}

KernelBuilder& KernelBuilder::argument_processor(std::function<void(ArgumentView&)> process) {
  if (!process) throw std::invalid_argument("the argument processor is empty");
  draft_->spec.argument_processors.push_back(std::move(process));
  return *this;
}

KernelBuilder& KernelBuilder::define(const std::string& name, const Expr& value) {
  // A function-like macro has its parameters in the name.
  if (!detail::is_identifier(name.substr(0, name.find('(')))) {
    throw std::invalid_argument(fmt::format("'{}' cannot name a macro", name));
  }
  checked(draft_->spec, value, kAtCompileTime, "a macro");
  for (auto& [defined, old_value] : draft_->spec.defines) {
    if (defined != name) continue;
    old_value = value;
    return *this;
  }
  draft_->spec.defines.emplace_back(name, value);
  return *this;
}

KernelBuilder& KernelBuilder::source(KernelSource code) {
  draft_->source = std::move(code);
  return *this;
}

KernelBuilder& KernelBuilder::include_header(KernelSource header) {
  draft_->headers.push_back(std::move(header));
  return *this;
}

void KernelBuilder::add_template_arg(const Expr& argument) {
  KernelSpec& spec = draft_->spec;
  spec.template_args.push_back(checked(spec, argument, kAtCompileTime, "a template argument"));
}

void KernelBuilder::add_compiler_flag(const Expr& flag) {
  KernelSpec& spec = draft_->spec;
  spec.compiler_flags.push_back(checked(spec, flag, kAtCompileTime, "a compiler flag"));
}

std::shared_ptr<const KernelSpec> detail::make_spec(const KernelBuilder& builder) {
  const KernelBuilder::Draft& draft = *builder.draft_;
  auto spec = std::make_shared<KernelSpec>(draft.spec);
  spec->source = read_source(draft.source);
  for (const KernelSource& header : draft.headers) {
    const std::optional<SourceText> found = find_source(header);
    spec->headers.push_back(found ? Header{found->name, found->text} : Header{header.name(), {}});
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    spec->block[axis] = draft.block ? (*draft.block)[axis] : default_block(*spec, axis);
    spec->grid[axis] = draft.grid ? (*draft.grid)[axis] : default_grid(*spec, axis);
  }
  const auto is_one = [](const Expr& extent) { return is_literal(extent, 1); };
  if (!draft.block && !spec->tunables.empty() &&
      std::all_of(spec->block.begin(), spec->block.end(), is_one)) {
    log(LogLevel::warn, spec->name + " declares no block_size, so its blocks have one thread");
  }
  return spec;
}

// Going through a pointer keeps the `const` that typeid drops, and allows incomplete types.
std::string detail::pointee_name(const std::type_info& pointer) {
  std::string name = demangled(pointer.name());
  if (name.back() != '*') {
    throw std::invalid_argument(fmt::format("cannot spell what {} points to", name));
  }
  name.pop_back();
  return name;
}

}  // namespace warpgauge
