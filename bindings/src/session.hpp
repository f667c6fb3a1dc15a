// Measures in a process that goes on afterwards, such as a notebook's or pytest's.
#pragma once

#include <deque>
#include <list>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "runner/options.hpp"

namespace warpgauge::python {

/// Between its calls it holds neither the card's turn nor device memory.
class Session {
 public:
  /// Takes a benchmark program's flags for how to measure. Throws UsageError.
  explicit Session(const std::vector<std::string>& flags);

  /// Measures every configuration once, on the current device, and adds it to the results. Throws
  /// NoGpuError and UsageError.
  void measure(const std::vector<detail::Definition>& definitions);

  /// Of the configuration that was measured last.
  [[nodiscard]] const std::vector<double>& launches_us() const { return last_.timing.launches_us; }
  /// Throws Skip or std::runtime_error with that configuration's message, if it has no time.
  void require_measured() const;
  /// Replaces the time of the configuration that was measured last with a failure.
  void fail_last(const std::string& message);
  /// The results lack some that were to come.
  void mark_incomplete() { results_.completed = false; }
  [[nodiscard]] bool has_results() const { return !results_.workloads.empty(); }
  [[nodiscard]] std::string document() const;
  [[nodiscard]] std::string table() const;
  /// Returns the file's path.
  [[nodiscard]] std::string save(const std::string& directory, const std::string& suffix) const;

 private:
  detail::Entry& add(detail::Entry entry);

  detail::Options options_;
  /// The results point into these.
  std::list<std::deque<detail::Definition>> definitions_;
  detail::Results results_;
  detail::Row last_;
  /// Null before the first measurement.
  detail::Entry* last_entry_ = nullptr;
};

}  // namespace warpgauge::python
