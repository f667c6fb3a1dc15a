// Describes a run-time kernel: what is tunable, how it compiles and how it launches.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include <warpgauge/launch/argument_view.hpp>
#include <warpgauge/launch/expr.hpp>
#include <warpgauge/launch/source.hpp>
#include <warpgauge/parameters.hpp>

namespace warpgauge {

/// Unused axes are 1.
using ProblemSize = std::array<std::uint64_t, 3>;

class KernelBuilder;

namespace detail {
struct KernelSpec;
/// Reads the source and fills in the defaults. Later changes to the builder do not reach the spec.
std::shared_ptr<const KernelSpec> make_spec(const KernelBuilder& builder);
std::string pointee_name(const std::type_info& pointer);
}  // namespace detail

/// T as source code spells it, for a template argument or a tunable's value.
template <typename T>
std::string type_name() {
  return detail::pointee_name(typeid(T*));
}

/// A mistake throws std::invalid_argument from the call that makes it.
class KernelBuilder {
 public:
  /// `name` includes namespaces, and no template arguments.
  KernelBuilder(std::string name, KernelSource source);
  KernelBuilder(const KernelBuilder& other);
  KernelBuilder& operator=(const KernelBuilder& other);
  ~KernelBuilder();

  /// Declares a tunable. `priors` has one weight for each value.
  Expr tune(std::string name, Values values, std::optional<Value> default_value = {},
            std::vector<double> priors = {});
  /// A tunable that is also a macro of the same name.
  Expr tune_define(const std::string& name, Values values, std::optional<Value> default_value = {});
  /// Tunes the block as the macros BLOCK_SIZE_X, BLOCK_SIZE_Y and BLOCK_SIZE_Z.
  std::array<Expr, 3> tune_block_size(Values x, Values y = {1}, Values z = {1});
  /// A tunable declared earlier.
  [[nodiscard]] Expr operator[](const std::string& name) const;
  /// Keeps the configurations for which it holds. It may read tunables and the device.
  KernelBuilder& restriction(const Expr& condition);
  /// Must hold at every launch. It may also read arguments and the problem size.
  KernelBuilder& assertion(const Expr& condition);

  /// Names the wisdom and capture files. By default: the kernel's name.
  KernelBuilder& tuning_key(std::string key);
  /// May read arguments alone.
  KernelBuilder& problem_size(const Expr& x, const Expr& y = 1, const Expr& z = 1);
  KernelBuilder& problem_size(std::function<ProblemSize(const ArgumentView&)> compute);
  KernelBuilder& block_size(const Expr& x, const Expr& y = 1, const Expr& z = 1);
  /// By default: the problem size divided by the block, rounded up.
  KernelBuilder& grid_size(const Expr& x, const Expr& y = 1, const Expr& z = 1);
  /// Sets the grid to the problem size divided by these, rounded up.
  KernelBuilder& grid_divisors(const Expr& x, const Expr& y = 1, const Expr& z = 1);
  /// Dynamic shared memory.
  KernelBuilder& shared_memory(const Expr& bytes);
  /// How many elements lie behind a pointer argument, for captures. May read arguments alone.
  KernelBuilder& buffer(const Expr& argument, const Expr& count);
  /// Runs first at every launch, in the order of these calls.
  KernelBuilder& argument_processor(std::function<void(ArgumentView&)> process);

  /// Appends template arguments. Texts are pasted as code, so they name types.
  template <typename... Arguments>
  KernelBuilder& template_args(const Arguments&... arguments) {
    (add_template_arg(arguments), ...);
    return *this;
  }
  template <typename... Types>
  KernelBuilder& template_types() {
    return template_args(type_name<Types>()...);
  }
  /// Defines a macro, or replaces its value.
  KernelBuilder& define(const std::string& name, const Expr& value = 1);
  /// Appends NVRTC options. Empty texts are left out.
  template <typename... Flags>
  KernelBuilder& compiler_flags(const Flags&... flags) {
    (add_compiler_flag(flags), ...);
    return *this;
  }
  /// Replaces the constructor's source.
  KernelBuilder& source(KernelSource code);
  /// Includes a header ahead of the source.
  KernelBuilder& include_header(KernelSource header);

 private:
  friend std::shared_ptr<const detail::KernelSpec> detail::make_spec(const KernelBuilder& builder);
  struct Draft;

  void add_template_arg(const Expr& argument);
  void add_compiler_flag(const Expr& flag);

  std::unique_ptr<Draft> draft_;
};

}  // namespace warpgauge
