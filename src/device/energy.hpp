#pragma once

#include <optional>
#include <string>

namespace warpgauge::detail {

/// What the whole card has used since the driver was loaded, by NVML's counter, which advances
/// about ten times a second. Nothing where NVML or the counter is missing.
std::optional<double> joules_so_far(const std::string& gpu_uuid);

}  // namespace warpgauge::detail
