// Takes a plan through its processes on one card.
#pragma once

#include "runner/plan.hpp"
#include "runner/worker_relay.hpp"

namespace warpgauge::detail {

/// Adds to `results` as it goes, so that they outlive an exception. Throws NoGpuError and
/// Interrupted.
void sweep_device(WorkerRelay& workers, const Plan& plan, const Options& options, Results& results);

}  // namespace warpgauge::detail
