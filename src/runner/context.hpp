#pragma once

#include "common/json.hpp"
#include "runner/plan.hpp"

namespace warpgauge::detail {

/// The context fields that do not depend on the card. Throws UsageError when --benchmark_context
/// would replace one.
Json run_context(const Options& options, const Plan& plan);

}  // namespace warpgauge::detail
