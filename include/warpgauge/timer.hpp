// The timer alone, for an existing Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>

#include <warpgauge/cache.hpp>
#include <warpgauge/work.hpp>

namespace warpgauge {

struct TimerOptions {
  Cache cache = Cache::cold;
  /// Untimed work before every sample.
  Work reset;
};

/// Replaces `for (auto _ : state) { ... }` in a benchmark registered with UseManualTime(), on the
/// current device. It reports the net time, or an error if the work fails.
///
/// Sampling stops at the precision goal, however many iterations Google Benchmark asks for: each
/// is credited the net time, and the counter `samples` holds the number really taken.
void time(benchmark::State& state, const Work& work, const TimerOptions& options = {});

}  // namespace warpgauge
