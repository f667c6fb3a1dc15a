#pragma once

#include <driver_types.h>

#include "common/json.hpp"

namespace warpgauge::detail {

/// The launch limits in a result file's context, for a supervisor, which cannot ask CUDA.
cudaDeviceProp limits_from(const Json& context);

}  // namespace warpgauge::detail
