// Makes a slow reference in one process, for the later ones too.
#pragma once

#include <functional>
#include <vector>

#include "measure/case_state.hpp"

namespace warpgauge::detail {

/// Sees that all `results` have a reference: an earlier configuration's, that of this
/// configuration in an earlier process, or else the one that `make` gives them.
void provide_references(CaseState& state, const std::vector<Storage*>& results,
                        const std::function<void()>& make);

}  // namespace warpgauge::detail
