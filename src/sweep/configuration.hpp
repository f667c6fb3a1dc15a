#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <warpgauge/detail/definition.hpp>

namespace warpgauge::detail {

/// One point of a sweep.
struct Configuration {
  const Definition* definition = nullptr;
  /// Index into definition->bodies.
  std::size_t variant = 0;
  Parameters workload;
  Parameters tuning;

  [[nodiscard]] Parameters parameters() const;
  /// "vector_add/n:1000"
  [[nodiscard]] std::string workload_name() const;
  /// "vector_add/n:1000/block:256", to which Google Benchmark adds its suffix.
  [[nodiscard]] std::string base_name() const;
  [[nodiscard]] std::string run_name() const { return base_name() + "/manual_time"; }

  /// Whether every restriction accepts it.
  [[nodiscard]] bool allowed() const;
  [[nodiscard]] bool shipped_on(const std::string& gpu_name) const;
  [[nodiscard]] std::vector<std::string> marks() const;
};

/// "/axis:value" for each setting.
std::string path_of(const Parameters& parameters);

}  // namespace warpgauge::detail
