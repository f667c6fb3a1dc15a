// The host's time to issue the work, as an application's plain calls would take it.
#pragma once

#include "measure/case_state.hpp"

namespace warpgauge::detail {

/// Adds the host's times to the timing. For work that blocks the host, call it within a trace,
/// which tells how long it waited.
void time_host(CaseState& state, Timing& timing);

}  // namespace warpgauge::detail
