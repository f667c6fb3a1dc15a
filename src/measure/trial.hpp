// Launches, checks and times what a body declared.
#pragma once

#include <stdexcept>

#include "measure/case_state.hpp"
#include "measure/round_timer.hpp"
#include "measure/verification.hpp"

namespace warpgauge::detail {

struct WrongOutput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Fills in the state's outcome. Throws WrongOutput, CudaError, or whatever the work throws.
void run_trial(CaseState& state, const RunSettings& settings, RoundTimer& timer,
               Verifier& verifier);

}  // namespace warpgauge::detail
