#pragma once

#include <map>
#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "measure/backend.hpp"
#include "sweep/overrides.hpp"
#include "sweep/shard.hpp"

namespace warpgauge::detail {

enum class Format { console, json, csv };

struct Options {
  std::string executable;
  std::string filter;
  bool list = false;
  std::vector<AxisOverride> axes;
  Shard shard;
  /// A result file or a folder of them, or empty.
  std::string balance_by;
  bool heuristic = true;

  std::vector<int> devices{0};
  int processes = 5;
  bool in_process = false;
  bool shuffle = false;
  /// The work may be traced after the last measurement.
  bool can_trace = false;
  bool no_kernels = false;
  bool counts = false;
  /// It is, and the result file lists what it did.
  bool record_kernels = false;
  double timeout_seconds = 60;
  /// Replaces each benchmark's own.
  std::optional<Cache> cache;
  RunSettings settings;
  /// Run names that events time, whatever the settings say.
  std::vector<std::regex> events_for;

  std::string out_dir;
  /// Follows the GPU in the name of the file there.
  std::string file_suffix;
  std::string out;
  Format out_format = Format::json;
  Format format = Format::console;
  bool report_aggregates_only = false;
  bool display_aggregates_only = false;
  std::string time_unit = "us";
  std::map<std::string, std::string> context;

  /// Google Benchmark's flags as the user gave them, for plain BENCHMARK()s.
  std::vector<std::string> plain_flags;

  [[nodiscard]] RunSettings settings_for(const Configuration& configuration) const;
};

/// Nothing after --help or --version, which it prints. Throws UsageError.
std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace warpgauge::detail
