// Everything measured on one card so far.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "results/row.hpp"
#include "sweep/configuration.hpp"
#include "sweep/ranking.hpp"

namespace warpgauge::detail {

struct Entry {
  Configuration configuration;
  Cache cache = Cache::cold;
  bool heuristic = false;
  bool heuristic_only = false;
  /// One for each process. Only the last can be failed or skipped.
  std::vector<Row> rows{};
  /// A tuner stopped measuring it, as a clear loser.
  bool dropped = false;
  /// What its work did, where it was traced.
  std::optional<Operations> operations{};

  /// Failed or skipped: later processes leave it out.
  [[nodiscard]] bool closed() const;
  [[nodiscard]] bool failed() const;
  /// What `figure` gives for each measured row; nothing if the entry failed.
  template <typename F>
  [[nodiscard]] std::vector<double> values(F figure) const {
    std::vector<double> found;
    for (const Row& row : rows) {
      if (row.status == Status::measured && !failed()) found.push_back(figure(row));
    }
    return found;
  }
  [[nodiscard]] std::vector<double> times_us() const;
  /// Needs a time.
  [[nodiscard]] double time_us() const;
  /// Of the rows that have the rate.
  [[nodiscard]] std::vector<double> rates(double Rates::* rate) const;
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
  /// Rows of plain BENCHMARK()s, as Google Benchmark wrote them.
  std::vector<Json> plain_rows;
  /// Why some configuration could not be traced.
  std::string trace_failure;
  PhaseSeconds phase_seconds;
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
