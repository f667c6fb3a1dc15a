#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runner/options.hpp"
#include "tune/captured_case.hpp"

namespace warpgauge::detail {

struct TuneOptions {
  std::string capture;
  Options harness;
  CaptureTolerance tolerance;
  /// Configurations to try; 0 for all.
  std::size_t budget = 0;
  std::uint64_t seed = 0;
  int jobs = 1;
  bool restart = false;
};

/// Nothing after --help or --version, which it prints. Throws UsageError.
std::optional<TuneOptions> parse_tune_options(int argc, const char* const* argv);

}  // namespace warpgauge::detail
