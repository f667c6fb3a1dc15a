// A Google Benchmark program with nothing of warpgauge in it. Its times are made up.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <string>

namespace {

double setting(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stod(text) : otherwise;
}

void report(benchmark::State& state, double time_us) {
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(time_us * 1e-6);
}

void add(benchmark::State& state) {
  if (setting("CRASH", 0) != 0) std::abort();
  report(state, 100 + 6400.0 / static_cast<double>(state.range(0)));
}

void sum(benchmark::State& state) {
  if (setting("SUM_US", 1) == 0) return state.SkipWithError("wrong sum");
  static int calls = 0;
  report(state, setting("SUM_US", 50) + (++calls % 2) * setting("EVERY_OTHER_US", 0));
}

}  // namespace

BENCHMARK(add)->ArgName("block")->Arg(64)->Arg(256)->UseManualTime();
BENCHMARK(sum)->UseManualTime();
BENCHMARK_MAIN();
