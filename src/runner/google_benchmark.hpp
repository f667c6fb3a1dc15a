// Drives Google Benchmark's global state. Its versions differ, and it ends the process on what it
// dislikes, so every use goes through here.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sweep/configuration.hpp"

namespace warpgauge::detail {

/// Sets these flags, and resets those that would list, or write a file.
void set_benchmark_flags(const std::vector<std::string>& flags);

struct Matches {
  std::vector<Configuration> configurations;
  /// Run names of plain BENCHMARK()s.
  std::vector<std::string> plain;
};

/// Lets Google Benchmark apply the filter. Throws UsageError for a bad expression.
Matches match(const std::vector<Configuration>& all, const std::string& filter);

struct ManualRun {
  std::size_t iterations = 1;
  double microseconds = 0;
};

/// Runs `measure` as a manual-time benchmark, and returns the count and time that Google Benchmark
/// reports. Plain benchmarks are unregistered.
ManualRun run_as_benchmark(const std::string& name, const std::function<ManualRun()>& measure);

}  // namespace warpgauge::detail
