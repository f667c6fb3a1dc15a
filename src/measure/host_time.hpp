// The host's time to issue the work, as an application's plain calls would take it.
#pragma once

#include <vector>

#include "measure/case_state.hpp"

namespace warpgauge::detail {

/// Of several calls. Whatever else the host does only ever adds to one.
double undisturbed_us(std::vector<double> calls_us);

/// Adds the host's times to the timing of work that does not block the host.
void time_host(CaseState& state, Timing& timing);

}  // namespace warpgauge::detail
