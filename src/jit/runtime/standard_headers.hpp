#pragma once

#include <vector>

#include "jit/describe/source_file.hpp"

namespace warpgauge::detail {

/// Stand-ins for the standard headers that kernels commonly include, which NVRTC lacks.
const std::vector<SourceText>& standard_headers();

}  // namespace warpgauge::detail
