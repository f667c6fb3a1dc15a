#include "launch/describe/directives.hpp"

#include <fmt/format.h>

#include <map>

#include "launch/describe/evaluate.hpp"
#include "launch/describe/expr_node.hpp"
#include "launch/describe/expr_parser.hpp"

namespace warpgauge::detail {
namespace {

using Names = std::map<std::string_view, Expr>;
using ExtentsSetter = KernelBuilder& (KernelBuilder::*)(const Expr&, const Expr&, const Expr&);

ExtentsSetter extents_setter(std::string_view directive) {
  if (directive == "problem_size" || directive == "problem_dim") {
    return &KernelBuilder::problem_size;
  }
  if (directive == "block_size" || directive == "block_dim") return &KernelBuilder::block_size;
  if (directive == "grid_size" || directive == "grid_dim") return &KernelBuilder::grid_size;
  if (directive == "grid_divisor" || directive == "grid_divisors") {
    return &KernelBuilder::grid_divisors;
  }
  return nullptr;
}

class DirectiveReader {
 public:
  /// Without a builder, only `tune` and `set` are read.
  DirectiveReader(const SourceText& source, const AnnotatedKernel& kernel,
                  const Values& template_args, KernelBuilder* builder)
      : cursor_(source, *kernel.name), builder_(builder) {
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      arguments_.emplace(kernel.parameters[i].name, arg(i));
    }
    for (std::size_t i = 0; i < kernel.template_parameters.size() && i < template_args.size();
         ++i) {
      given_.emplace(kernel.template_parameters[i].name, template_args[i]);
    }
    for (const PreprocessorLine* line : kernel.pragmas) {
      cursor_ = Cursor(source, line->tokens[2]);
      while (!cursor_.at_end()) read_directive();
    }
  }

  [[nodiscard]] const std::vector<TunedName>& tuned() const { return tuned_; }
  [[nodiscard]] bool is_tuned(std::string_view name) const { return tunables_.count(name) > 0; }

  [[nodiscard]] std::optional<Expr> find(std::string_view name, bool among_arguments) const {
    for (const Names* names : {&tunables_, &given_, &set_, &arguments_}) {
      if (names == &arguments_ && !among_arguments) break;
      if (const auto found = names->find(name); found != names->end()) return found->second;
    }
    return std::nullopt;
  }

 private:
  void read_directive() {
    const Token& directive = cursor_.identifier("a directive");
    const std::string_view name = directive.text;
    cursor_.blaming(directive, [&] {
      if (name == "tune") {
        read_tune();
      } else if (name == "set") {
        read_list([&] { read_set(); });
      } else if (builder_ == nullptr) {
        skip_list();
      } else if (name == "buffers" || name == "buffer") {
        read_list([&] { read_buffer(); });
      } else if (name == "restriction" || name == "restrictions") {
        read_list([&] { builder_->restriction(checked_expression()); });
      } else if (name == "tuning_key") {
        std::string key;
        read_list([&] { key += constant().text(); });
        builder_->tuning_key(key);
      } else if (const ExtentsSetter setter = extents_setter(name)) {
        read_extents(setter);
      } else if (name == "default") {
        throw std::invalid_argument("default must directly follow a tune, on the same line");
      } else {
        throw std::invalid_argument(fmt::format(
            "there is no directive '{}', only tune, default, set, restriction, problem_size, "
            "block_size, grid_size, grid_divisor, buffers and tuning_key",
            name));
      }
    });
  }

  template <typename F>
  void read_items(const F& read_item) {
    do {
      cursor_.blaming(cursor_.peek(), read_item);
    } while (cursor_.accept(","));
    if (!cursor_.accept(")")) cursor_.fail_expecting("',' or ')'");
  }

  template <typename F>
  void read_list(const F& read_item) {
    cursor_.expect("(");
    read_items(read_item);
  }

  void skip_list() {
    cursor_.expect("(");
    for (int depth = 1; depth > 0 && !cursor_.at_end();) {
      const std::string_view text = cursor_.next().text;
      if (text == "(") ++depth;
      if (text == ")") --depth;
    }
  }

  Expr expression() {
    return parse_expr(cursor_, [&](std::string_view name) { return find(name, true); });
  }

  /// Evaluates a constant now, while a mistake in it still has a place.
  Expr checked_expression() {
    const Expr expr = expression();
    return expr.node().inputs == 0 ? evaluate(expr) : expr;
  }

  Value constant() {
    const Token& first = cursor_.peek();
    const Expr expr = expression();
    return cursor_.blaming(first, [&] {
      require_inputs(expr, 0, "a constant");
      return evaluate(expr);
    });
  }

  void read_tune() {
    cursor_.expect("(");
    const Token& name = cursor_.identifier("the tunable's name");
    cursor_.expect("=");
    Values values;
    read_items([&] { values.push_back(constant()); });
    std::optional<Value> default_value;
    if (cursor_.accept("default")) {
      cursor_.expect("(");
      default_value = constant();
      cursor_.expect(")");
    }
    if (builder_ != nullptr) {
      cursor_.blaming(name, [&] { builder_->tune(std::string(name.text), values, default_value); });
    }
    if (tunables_.emplace(name.text, tunable_named(std::string(name.text))).second) {
      tuned_.push_back({&name, values, default_value.value_or(values.front())});
    }
  }

  void read_set() {
    const Token& name = cursor_.identifier("a name");
    cursor_.expect("=");
    set_.emplace(name.text, expression());
  }

  void read_buffer() {
    const std::string_view name = cursor_.identifier("an argument's name").text;
    const auto argument = arguments_.find(name);
    if (argument == arguments_.end()) {
      throw std::invalid_argument(fmt::format("the kernel has no argument '{}'", name));
    }
    cursor_.expect("[");
    builder_->buffer(argument->second, checked_expression());
    cursor_.expect("]");
  }

  void read_extents(ExtentsSetter setter) {
    std::vector<Expr> extents;
    read_list([&] {
      if (extents.size() == 3) throw std::invalid_argument("there are only three axes");
      extents.push_back(checked_expression());
    });
    extents.resize(3, 1);
    (builder_->*setter)(extents[0], extents[1], extents[2]);
  }

  Cursor cursor_;
  KernelBuilder* builder_;
  Names tunables_;
  Names given_;
  Names set_;
  Names arguments_;
  std::vector<TunedName> tuned_;
};

void fill_template(const Cursor& errors, const AnnotatedKernel& kernel, const Values& given,
                   const DirectiveReader& names, KernelBuilder& builder) {
  const std::vector<DeclaredParameter>& parameters = kernel.template_parameters;
  const bool variadic = !parameters.empty() && parameters.back().is_pack;
  if (given.size() > parameters.size() && !variadic) {
    errors.fail(*kernel.name, fmt::format("the kernel takes {} template arguments, but got {}",
                                          parameters.size(), given.size()));
  }
  // No directive can name a trailing `typename = enable_if_t<...>`, and none needs to.
  std::size_t needed = parameters.size();
  for (; needed > given.size(); --needed) {
    const DeclaredParameter& last = parameters[needed - 1];
    if (!last.is_pack && !(last.name.empty() && last.has_default)) break;
  }
  for (std::size_t i = 0; i < std::max(needed, given.size()); ++i) {
    if (i < given.size() && (i >= parameters.size() || !names.is_tuned(parameters[i].name))) {
      builder.template_args(given[i]);
    } else if (const std::optional<Expr> value = names.find(parameters[i].name, false)) {
      errors.blaming(*parameters[i].place, [&] { builder.template_args(*value); });
    } else {
      errors.fail(*parameters[i].place,
                  "this template parameter has no value: tune it, set it or pass it");
    }
  }
}

}  // namespace

std::vector<TunedName> apply_directives(const SourceText& source, const AnnotatedKernel& kernel,
                                        const Values& template_args, KernelBuilder& builder) {
  const DirectiveReader reader(source, kernel, template_args, &builder);
  fill_template(Cursor(source, *kernel.name), kernel, template_args, reader, builder);
  return reader.tuned();
}

std::vector<TunedName> tuned_names(const SourceText& source, const AnnotatedKernel& kernel) {
  Values stand_ins;
  for (const DeclaredParameter& parameter : kernel.template_parameters) {
    stand_ins.push_back(parameter.is_type ? Value(std::string(parameter.name)) : Value(1));
  }
  return DirectiveReader(source, kernel, stand_ins, nullptr).tuned();
}

}  // namespace warpgauge::detail
