// Sums up the outputs that have no reference, so that a comparison can hold two builds' outputs
// against each other.
#pragma once

#include <string>

#include "measure/case_state.hpp"

namespace warpgauge::detail {

/// Adds the digest of device memory to the outcome, if it holds numbers.
void digest_output(const CaseState& state, const std::string& name, const void* memory,
                   Element element, std::size_t count);

/// Adds those of the buffers that the work writes and no expect() checks, and then the hash of the
/// inputs. Call it after a launch on poisoned outputs.
void digest_unchecked_buffers(const CaseState& state);

}  // namespace warpgauge::detail
