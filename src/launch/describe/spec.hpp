// A finished kernel description, and what follows from it for one configuration or launch.
// Everything here throws std::invalid_argument, and nothing needs a GPU.
#pragma once

#include <vector_types.h>

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <warpgauge/launch/builder.hpp>

#include "launch/describe/device_attributes.hpp"
#include "launch/describe/source_file.hpp"

namespace warpgauge::detail {

struct Tunable {
  std::string name;
  Values values;
  std::vector<double> priors;  // one for each value
  Value default_value;         // the first value unless declared
  bool default_declared = false;
};

struct BufferSize {
  std::size_t argument;
  Expr count;
};

struct Header {
  std::string name;
  std::optional<std::string> text;  // nothing: left to the compiler's include path
};

using Extents = std::array<Expr, 3>;

/// Made by make_spec(builder) or spec_from_json(), and shared as const.
struct KernelSpec {
  std::string key;
  std::string name;  // qualified, without template arguments
  SourceText source;

  std::vector<Tunable> tunables;
  std::vector<Expr> restrictions;
  std::vector<Expr> assertions;

  std::vector<Expr> template_args;
  std::vector<std::pair<std::string, Expr>> defines;
  std::vector<Expr> compiler_flags;
  std::vector<Header> headers;

  /// At most one of these two is set. With neither, the problem size is (0, 0, 0).
  std::optional<Extents> problem;
  std::function<ProblemSize(const ArgumentView&)> problem_callback;
  Extents block = {1, 1, 1};
  Extents grid = {1, 1, 1};
  Expr shared_bytes = 0;
  std::vector<BufferSize> buffers;
  std::vector<std::function<void(ArgumentView&)>> argument_processors;
};

/// Every tunable at its default, in declared order. Restrictions may refuse it.
Parameters default_configuration(const KernelSpec& spec);
/// The tunable that is the whole of a one-dimensional block, or null. Unless its default was
/// declared, the occupancy heuristic may choose it.
const Tunable* block_tunable(const KernelSpec& spec);

/// Why the configuration is outside the space: a missing tunable, an undeclared value or a
/// restriction. Nothing when it is inside. Settings for other axes are ignored.
std::optional<std::string> refusal(const KernelSpec& spec, const Parameters& configuration,
                                   const DeviceAttributes& device);
/// !refusal(...), without the cost of a message.
bool allowed(const KernelSpec& spec, const Parameters& configuration,
             const DeviceAttributes& device);

/// Equal for configurations that differ only in how they launch.
struct CompileRequest {
  std::string source;
  std::string file_name;
  std::string name_expression;       // `ns::scale<float, 4>`
  std::vector<std::string> options;  // the flags, -DNAME=value and --pre-include=HEADER
  std::vector<SourceText> headers;   // those that the spec holds the text of
};

CompileRequest compile_request(const KernelSpec& spec, const Parameters& configuration,
                               const DeviceAttributes& device);

/// What every configuration's request has in common that bears on headers: the source, the
/// declared headers and the constant flags. It names no kernel.
CompileRequest header_request(const KernelSpec& spec);

/// Runs the argument processors. Call it before the functions below.
void process_arguments(const KernelSpec& spec, ArgumentView& arguments);

/// Allocates nothing.
ProblemSize problem_size(const KernelSpec& spec, const ArgumentView& arguments);

/// For each argument, the elements behind it: from the spec's buffers, else from its slot.
std::vector<std::optional<std::size_t>> buffer_counts(const KernelSpec& spec,
                                                      const ArgumentView& arguments);

struct Geometry {
  dim3 grid;  // an axis is 0 for an empty problem
  dim3 block;
  std::size_t shared_bytes = 0;
};

/// Throws when an assertion fails. Allocates nothing, unless expressions compute with long texts.
Geometry geometry(const KernelSpec& spec, const Parameters& configuration,
                  const ProblemSize& problem, const ArgumentView& arguments,
                  const DeviceAttributes& device);
bool assertions_hold(const KernelSpec& spec, const Parameters& configuration,
                     const ProblemSize& problem, const ArgumentView& arguments,
                     const DeviceAttributes& device);

/// The arguments that the expressions of problem_size() and geometry() read, in ascending order.
/// A callback for the problem size may read any other.
std::vector<std::size_t> arguments_read(const KernelSpec& spec);

}  // namespace warpgauge::detail
