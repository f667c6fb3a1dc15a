#include "measure/traced_trial.hpp"

#include <utility>

#include "device/tracing.hpp"
#include "measure/host_time.hpp"

namespace warpgauge::detail {
namespace {

constexpr int kTracedCalls = 3;
// Longer work is traced again only to see whether its costs come with every call.
constexpr double kLongWorkUs = 1000;

}  // namespace

void trace_operations(CaseState& state, const SamplePlan& plan, RoundTimer& timer) {
  const auto trace_call = [&] {
    plan.reset(timed_stream());
    if (plan.cache == Cache::cold) timer.flush_cache(timed_stream());
    return trace([&] { plan.work(timed_stream()); }, state.device);
  };
  timer.warm_up();
  TracedCall quickest = trace_call();
  Costs costs = quickest.costs;
  for (int i = 1; i < kTracedCalls && (quickest.busy_us < kLongWorkUs || costs.any()); ++i) {
    TracedCall next = trace_call();
    costs = least(costs, next.costs);
    if (next.busy_us < quickest.busy_us) quickest = std::move(next);
  }
  const Costs pooled = state.pooled_memory.value_or(Costs());
  // A pool that leaks also grows, and that is the same memory.
  if (pooled.leaked_bytes != 0)
    costs.peak_memory_bytes -= std::exchange(costs.leaked_bytes, pooled.leaked_bytes);
  costs.peak_memory_bytes += pooled.peak_memory_bytes;
  state.outcome.operations = std::move(quickest.operations);
  state.outcome.costs = costs;
}

Timing time_by_trace(CaseState& state, const SamplePlan& plan, RoundTimer& timer) {
  std::vector<double> busy_us;
  SamplePlan traced = plan;
  traced.work = [&](gpu::Stream stream) {
    busy_us.push_back(trace([&] { plan.work(stream); }, state.device).busy_us);
  };
  Placement& placement = state.store.placement();
  const std::size_t places = placement.places_for(state.regions());
  const auto run_round = [&](std::size_t samples, bool /*held*/) {
    const Stopwatch stopwatch;
    if (places > 1) placement.move(state.regions(), places);
    // A hot cache needs filling after the move.
    traced.lead_in_launches = plan.cache == Cache::hot ? 1 : 0;
    Round round = timer.run(traced, samples, false);
    round.gross_us.assign(busy_us.end() - static_cast<std::ptrdiff_t>(samples), busy_us.end());
    round.control_us.assign(samples, 0);
    round.wall_seconds = stopwatch.seconds();
    return round;
  };
  timer.warm_up();
  Timing timing = take_samples(run_round, state.settings.limits, Timer::trace);
  timing.held = false;
  timing.placements = places > 1 ? timing.rounds.size() : 1;
  // In one trace, since ending one leaves the host's caches cold.
  trace([&] { time_host(state, timing); }, state.device);
  timing.queue_us = timing.host_us.value_or(0);
  return timing;
}

}  // namespace warpgauge::detail
