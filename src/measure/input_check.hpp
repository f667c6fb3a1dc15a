// Checks that the work leaves its inputs alone, and that its output follows them.
//
// Work that remembers a result is right for as long as its inputs stay the same. So it is launched
// once on other values. A reference that can be made again is then checked. Any other output must
// at least change; if it does not, Doubt::unmoved_output asks for a try with OtherInputs::first.
#pragma once

#include "measure/verification.hpp"

namespace warpgauge::detail {

/// Notes the inputs' contents. Call it between the reset and the work.
void remember_inputs(CaseState& state);
/// Warns of each declared input that differs from what was remembered.
void note_changed_inputs(CaseState& state);

/// The work's very first launch, where it is not to be checked: it may compile and autotune, and it
/// gets other inputs if the settings say so.
void launch_unchecked(CaseState& state);

/// Call it while the outputs are right. It leaves them wrong. Throws WrongOutput.
void check_on_other_inputs(CaseState& state, Verifier& verifier);

}  // namespace warpgauge::detail
