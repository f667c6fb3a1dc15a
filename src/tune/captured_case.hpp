// A capture as the body of a benchmark.
#pragma once

#include <optional>

#include <warpgauge/case.hpp>

#include "launch/capture/capture.hpp"

namespace warpgauge::detail {

/// Each replaces that part of a real type's default tolerance. Integers must match exactly.
struct CaptureTolerance {
  std::optional<double> absolute;
  std::optional<double> relative;
};

/// Every array that the kernel may write is restored before each sample, and must end as it did in
/// the captured launch.
void describe_capture(Case& c, const Capture& capture, const CaptureTolerance& tolerance);

/// Reads every array. Throws std::invalid_argument for one that is damaged or of the wrong length.
/// Returns what weakens the check of outputs.
std::vector<std::string> check_arrays(const Capture& capture, const CaptureTolerance& tolerance);

}  // namespace warpgauge::detail
