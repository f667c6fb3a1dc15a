#pragma once

#include <vector>

#include "launch/describe/source_file.hpp"

namespace warpgauge::detail {

/// Stand-ins for the standard headers that kernels commonly include, which NVRTC lacks.
const std::vector<SourceText>& standard_headers();

}  // namespace warpgauge::detail
