// The result file's list of what each configuration launched.
#pragma once

#include "common/json.hpp"
#include "results/results.hpp"

namespace warpgauge::detail {

/// Each kernel's facts once, and each configuration's operations. Null if nothing was traced.
Json inventory_json(const Results& results);

}  // namespace warpgauge::detail
