// What running one configuration in one process gives.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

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

enum class Status { measured, skipped, failed };
enum class Verification { none, passed, failed };

struct Outcome {
  Status status = Status::measured;
  /// Why it was skipped or failed.
  std::string message;
  /// The context is unusable, so the process must end.
  bool fatal = false;
  /// Nothing was tried, since earlier work in this process would distort the time.
  bool needs_fresh_process = false;
  Verification verification = Verification::none;
  Timing timing;
  /// Why events timed it, where the graph timer was asked for.
  std::string timer_fallback;
  std::optional<KernelFacts> kernel;
  std::optional<RuntimeKernelFacts> runtime_kernel;
  /// What the work did, where it was traced.
  std::optional<Operations> operations;
  Amounts amounts;
  std::map<std::string, double> counters;
  std::vector<std::string> warnings;
  std::size_t device_memory_bytes = 0;
};

}  // namespace warpgauge::detail
