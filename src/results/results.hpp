// Everything measured on one card so far.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "sweep/configuration.hpp"
#include "sweep/ranking.hpp"

namespace warpgauge::detail {

struct Entry {
  Configuration configuration;
  Cache cache = Cache::cold;
  bool heuristic = false;
  bool heuristic_only = false;
  /// outcome_fields() of each process. Only the last can be failed or skipped.
  std::vector<Json> rows{};
  /// A tuner stopped measuring it, as a clear loser.
  bool dropped = false;

  /// Failed or skipped: later processes leave it out.
  [[nodiscard]] bool closed() const;
  [[nodiscard]] bool failed() const;
  /// The field in each process that has it; nothing if the entry failed.
  [[nodiscard]] std::vector<double> values(const char* field) const;
};

struct WorkloadResults {
  /// Never empty.
  std::vector<Entry> entries;

  [[nodiscard]] const Configuration& first() const { return entries.front().configuration; }
  [[nodiscard]] std::optional<Ranking> ranking() const;
};

struct Results {
  Json context = Json::object();
  std::vector<WorkloadResults> workloads;
  /// Complete rows of plain BENCHMARK()s.
  std::vector<Json> plain_rows;
  bool completed = false;

  [[nodiscard]] std::string gpu_name() const { return context.value("gpu_name", ""); }
  [[nodiscard]] bool any_failed() const;
  /// What a reader should know about the run as a whole.
  [[nodiscard]] std::vector<std::string> warnings() const;
};

inline const char* to_string(Cache cache) {
  return cache == Cache::cold ? "cold" : "hot";
}

/// Microseconds in one `unit`: ns, us, ms or s.
double microseconds_per(const std::string& unit);

}  // namespace warpgauge::detail
