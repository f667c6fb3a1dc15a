// Launches, checks and times what a body declared.
#pragma once

#include "measure/carry_over.hpp"
#include "measure/round_timer.hpp"
#include "measure/verification.hpp"

namespace warpgauge::detail {

/// What the trials of one process share. Needs a context.
struct Rig {
  explicit Rig(const DeviceInfo& device) : timer(device), gpu_uuid(device.uuid) {}

  RoundTimer timer;
  Scratch tallies;
  Scratch sums;
  CarryOver carry_over;
  std::string gpu_uuid;
};

/// Runs the body and then its work, and fills in the state's outcome. Throws WrongOutput,
/// NotCapturable, CudaError, or whatever the body or the work throws.
void run_trial(const Body& body, CaseState& state, Rig& rig);

}  // namespace warpgauge::detail
