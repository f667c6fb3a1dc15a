// Decides which configurations of a capture are measured, and how often.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launch/describe/spec.hpp"
#include "runner/worker_relay.hpp"
#include "tune/compile_pool.hpp"
#include "tune/tune_options.hpp"

namespace warpgauge::detail {

class Tuner {
 public:
  /// `entries` may hold an earlier run's. `blank` has the definition and the workload.
  Tuner(const KernelSpec& spec, const TuneOptions& options, const cudaDeviceProp& device,
        WorkerRelay& workers, Entry blank, std::vector<Entry>& entries);

  /// Measures these once, the default first.
  void screen_all(const std::vector<Configuration>& configurations);
  /// Measures once what the search suggests, until the budget is spent.
  void screen_by_search();
  /// Measures again, in new processes, whatever could still be the best.
  void confirm();

 private:
  void screen(const std::vector<Parameters>& batch, std::size_t total, CompilePool& pool);
  [[nodiscard]] bool allowed(const Parameters& tuning) const;
  [[nodiscard]] std::optional<double> best_us() const;
  void drop_losers();

  const KernelSpec& spec_;
  const TuneOptions& options_;
  cudaDeviceProp device_;
  DeviceAttributes attributes_;
  WorkerRelay& workers_;
  Entry blank_;
  std::vector<Entry>& entries_;
};

}  // namespace warpgauge::detail
