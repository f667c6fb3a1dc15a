// What running one configuration in one process gives.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/phases.hpp"
#include "device/costs.hpp"
#include "device/operation.hpp"
#include "measure/sampling.hpp"

namespace warpgauge::detail {

struct KernelFacts {
  Extent grid{};
  Extent block{};
  int registers = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t dynamic_shared_bytes = 0;
  std::size_t local_bytes = 0;
  double occupancy = 0;
  std::string occupancy_limit;
  std::size_t heuristic_block = 0;
};

/// What wisdom needs to know of a kernel that was compiled at run time.
struct RuntimeKernelFacts {
  std::string tuning_key;
  std::array<std::uint64_t, 3> problem_size{};
  std::vector<std::string> tunables;
  std::string source_hash;
  std::string headers_hash{};  // empty for a kernel without headers of its own
};

/// Per run of the work; 0 where unknown.
struct Amounts {
  double bytes = 0;
  double flops = 0;
  double items = 0;
};

/// A few numbers that tell an output from a wrong one, and hardly change with its rounding.
struct Digest {
  std::string name;
  /// As NumPy would call it.
  std::string type;
  std::size_t count = 0;
  /// Equal for the same values in any order.
  std::string values_hash;
  /// The figures below count these elements as 0.
  std::size_t not_finite = 0;
  double mean = 0;
  double root_mean_square = 0;
  /// Sums with random signs, over the root of the count. Between two outputs, each differs by
  /// about as much as a typical element does.
  std::vector<double> sketch;
  std::vector<double> last_values;
};

enum class Status { measured, skipped, failed };
enum class Verification { none, passed, failed };

/// Why a row without a time may not be the work's fault, and deserves another try.
enum class Doubt {
  none,
  /// Right work may not bear being captured in a graph.
  graph_timer,
  /// Right work may not bear other input values.
  other_inputs,
  /// The output ignored a change of the inputs. So does that of work that reads a packed copy.
  unmoved_output
};

struct Outcome {
  Status status = Status::measured;
  /// Why it was skipped or failed.
  std::string message;
  /// The context is unusable, so the process must end.
  bool fatal = false;
  /// Nothing was tried, since earlier work in this process would distort the time.
  bool needs_fresh_process = false;
  Doubt doubt = Doubt::none;
  Verification verification = Verification::none;
  Timing timing;
  /// Why events timed it, where the graph timer was asked for.
  std::string timer_fallback;
  std::optional<KernelFacts> kernel;
  std::optional<RuntimeKernelFacts> runtime_kernel;
  /// Of the outputs that have no reference, and of the inputs that they were made from.
  std::vector<Digest> outputs;
  std::string inputs_hash;
  std::optional<Costs> costs;
  /// Only the memory in `costs` is known, and only that of a framework's allocator.
  bool untraced_costs = false;
  /// What the work did, where it was traced.
  std::optional<Operations> operations;
  /// The work may use streams that its timer does not see. Only a trace can tell.
  bool may_stray = false;
  /// How much of the work a trace found on such streams.
  double stray_us = 0;
  Amounts amounts;
  std::map<std::string, double> counters;
  std::vector<std::string> warnings;
  std::size_t device_memory_bytes = 0;
  PhaseSeconds phase_seconds;
};

}  // namespace warpgauge::detail
