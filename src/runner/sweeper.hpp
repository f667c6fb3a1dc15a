// Takes a plan through its processes on one card.
#pragma once

#include <functional>

#include "output/results.hpp"
#include "runner/plan.hpp"
#include "runner/worker.hpp"

namespace warpgauge::detail {

using WorkerFactory = std::function<std::unique_ptr<Worker>(int device)>;

/// Adds to `results` as it goes, so that they outlive an exception, and calls `on_row` after each
/// measurement. Throws NoGpuError and Interrupted.
void sweep_device(int device, const Plan& plan, const Options& options,
                  const WorkerFactory& make_worker, Results& results,
                  const std::function<void()>& on_row);

}  // namespace warpgauge::detail
