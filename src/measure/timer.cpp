#include <warpgauge/timer.hpp>

#include "device/card_lock.hpp"
#include "measure/stray_work.hpp"

namespace warpgauge {
namespace {

detail::Timing measure(const Work& work, const TimerOptions& options) {
  const detail::DeviceInfo device = detail::query_device(detail::selected_device());
  const detail::Turn turn = detail::take_turn(device.uuid, [] {});
  detail::RoundTimer timer(device);

  detail::SamplePlan plan{work, options.cache};
  if (options.reset) plan.reset = options.reset;
  const detail::LoneLaunch first = detail::launch_alone(plan);
  timer.warm_up();
  detail::cover_other_streams(plan, first, timer);
  return detail::take_samples(
      [&](std::size_t samples, bool held) { return timer.run(plan, samples, held); }, {});
}

}  // namespace

void time(benchmark::State& state, const Work& work, const TimerOptions& options) {
  detail::Timing timing;
  try {
    timing = measure(work, options);
  } catch (const std::exception& error) {
    state.SkipWithError(error.what());
    return;
  }
  const benchmark::IterationCount iterations = state.max_iterations;
  while (state.KeepRunningBatch(iterations)) {
    state.SetIterationTime(timing.net_us * 1e-6 * static_cast<double>(iterations));
  }
  state.counters["samples"] = static_cast<double>(timing.samples);
  if (!timing.held || timing.below_resolution) {
    state.SetLabel(timing.held ? "below resolution" : "unheld");
  }
}

}  // namespace warpgauge
