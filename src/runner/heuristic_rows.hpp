#pragma once

#include <functional>
#include <string>

#include "results/results.hpp"

namespace warpgauge::detail {

/// Marks the heuristic's point on each curve that has been measured once. Where it is not listed
/// and `may_extend(curve)`, inserts it, still unmeasured, in order of block size.
void place_heuristic(WorkloadResults& workload,
                     const std::function<bool(const std::string& curve)>& may_extend);

/// Nobody claimed that the kernel works at a block that only the heuristic chose, so a failure
/// there becomes a skip.
void excuse_heuristic_failure(Entry& entry);

}  // namespace warpgauge::detail
