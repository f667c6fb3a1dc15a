// Where the occupancy heuristic's block falls in a sweep.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "sweep/configuration.hpp"

namespace warpgauge::detail {

/// Equal for configurations that differ in the last block axis alone; empty without such an axis.
std::string curve_of(const Configuration& configuration);

/// The point of that curve with `threads` per block, if whole rows of threads make one.
std::optional<Configuration> with_threads(const Configuration& configuration, std::size_t threads);

/// Whether the point can be measured though it is not listed: its block axis is open, and the
/// restrictions allow it.
bool can_add(const Configuration& configuration);

}  // namespace warpgauge::detail
