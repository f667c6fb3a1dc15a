// From registrations to configurations.
#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "sweep/configuration.hpp"
#include "sweep/overrides.hpp"

namespace warpgauge::detail {

/// Per benchmark, before restrictions.
constexpr std::size_t kMaxCombinations = 100'000;

/// Every allowed configuration, with those of one workload adjacent.
/// Throws UsageError for a mistake in a registration or an override.
std::vector<Configuration> expand(const std::deque<Definition>& definitions,
                                  const std::vector<AxisOverride>& overrides = {});

/// Throws UsageError for an axis or a value that reaches no configuration.
void check_overrides(const std::deque<Definition>& definitions,
                     const std::vector<AxisOverride>& overrides);

/// Takes all of a program's benchmarks. Throws UsageError for a reference to one that it lacks.
void check_references(const std::deque<Definition>& definitions);

}  // namespace warpgauge::detail
