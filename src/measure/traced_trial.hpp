// What a trace finds out about one configuration. Its kernels must have been loaded.
#pragma once

#include "measure/case_state.hpp"
#include "measure/round_timer.hpp"

namespace warpgauge::detail {

/// Gives the outcome the operations of the quickest of a few calls, and the costs of all of them.
void trace_operations(CaseState& state, const SamplePlan& plan, RoundTimer& timer);

/// Times the GPU's work and the host's apart, which events cannot where one waits for the other.
Timing time_by_trace(CaseState& state, const SamplePlan& plan, RoundTimer& timer);

}  // namespace warpgauge::detail
