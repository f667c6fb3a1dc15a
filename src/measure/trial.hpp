// Launches, checks and times what a body declared.
#pragma once

#include <stdexcept>

#include "measure/carry_over.hpp"
#include "measure/case_state.hpp"
#include "measure/round_timer.hpp"

namespace warpgauge::detail {

struct WrongOutput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What the trials of one process share. Needs a context.
struct Rig {
  explicit Rig(const DeviceInfo& device) : timer(device), gpu_uuid(device.uuid) {}

  RoundTimer timer;
  Scratch tallies;
  CarryOver carry_over;
  std::string gpu_uuid;
};

/// Runs the body and then its work, and fills in the state's outcome. Throws WrongOutput,
/// NotCapturable, GpuError, or whatever the body or the work throws.
void run_trial(const Body& body, CaseState& state, const RunSettings& settings, Rig& rig);

}  // namespace warpgauge::detail
