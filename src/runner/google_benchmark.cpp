#include "runner/google_benchmark.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <memory>
#include <set>
#include <sstream>

#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

class Collector : public benchmark::BenchmarkReporter {
 public:
  Collector() {
    SetOutputStream(&output);
    SetErrorStream(&errors);
  }
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& reported) override {
    runs.insert(runs.end(), reported.begin(), reported.end());
  }

  std::stringstream output;
  std::stringstream errors;
  std::vector<Run> runs;
};

template <typename F>
auto* register_manual(const std::string& name, const F& function) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  return benchmark::RegisterBenchmark(name.c_str(), function)->UseManualTime();
}

void never_run(benchmark::State& /*state*/) {}
using StandIns = std::vector<decltype(register_manual("", &never_run))>;

/// At least `count` benchmarks that are never run. A gate's many requests use the same ones, which
/// keep their list alive until the registry is cleared.
std::shared_ptr<StandIns> stand_ins(std::size_t count) {
  static std::weak_ptr<StandIns> earlier;
  std::shared_ptr<StandIns> list = earlier.lock();
  if (!list) earlier = list = std::make_shared<StandIns>();
  while (list->size() < count)
    list->push_back(
        register_manual("DISABLED_", [list](benchmark::State& state) { never_run(state); }));
  return list;
}

}  // namespace

void set_benchmark_flags(const std::vector<std::string>& flags) {
  std::vector<std::string> words = {"--benchmark_list_tests=false",
                                    "--benchmark_out=", "--benchmark_format=console"};
  words.insert(words.end(), flags.begin(), flags.end());
  std::vector<char*> argv = {program_invocation_name};  // Google Benchmark keeps this pointer
  for (std::string& word : words) argv.push_back(word.data());
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  benchmark::Initialize(&argc, argv.data());
}

Matches match(const std::vector<Configuration>& all, const std::string& filter) {
  const std::shared_ptr<StandIns> registered = stand_ins(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) (*registered)[i]->Name(all[i].base_name());
  set_benchmark_flags({"--benchmark_list_tests=true", "--benchmark_filter=" + filter});
  Collector listing;
  benchmark::RunSpecifiedBenchmarks(&listing);
  // One benchmark cannot be unregistered, but this prefix keeps it out of the plain ones' run.
  for (auto* entry : *registered) entry->Name("DISABLED_");
  if (listing.errors.str().find("Could not compile") != std::string::npos) {
    throw UsageError(fmt::format("--benchmark_filter '{}' is not a regular expression", filter));
  }

  std::vector<std::string> names;
  for (std::string name; std::getline(listing.output, name);) names.push_back(name);
  std::set<std::string> unclaimed(names.begin(), names.end());
  Matches matches;
  for (const Configuration& configuration : all) {
    if (unclaimed.erase(configuration.run_name()) != 0)
      matches.configurations.push_back(configuration);
  }
  for (const std::string& name : names) {
    if (unclaimed.count(name) != 0) matches.plain.push_back(name);
  }
  return matches;
}

ManualRun run_as_benchmark(const std::string& name, const std::function<ManualRun()>& measure) {
  // Google Benchmark runs one thing at a time, and a benchmark may time something itself.
  static std::atomic<bool> running = false;
  if (running.exchange(true)) return measure();
  const std::shared_ptr<void> until_return(nullptr, [](void* /*nothing*/) { running = false; });

  benchmark::ClearRegisteredBenchmarks();
  // One call of one batch: no search for an iteration count, and the true count in the report.
  const auto run_once = [&](benchmark::State& state) {
    const ManualRun run = measure();
    while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(run.iterations))) {
      state.SetIterationTime(run.microseconds * 1e-6 * static_cast<double>(run.iterations));
    }
  };
  register_manual(name, run_once)->Iterations(1)->Repetitions(1)->Unit(benchmark::kMicrosecond);
  set_benchmark_flags({"--benchmark_filter=all", "--benchmark_min_warmup_time=0"});
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::ClearRegisteredBenchmarks();
  const auto& run = collector.runs.at(0);
  return {static_cast<std::size_t>(run.iterations), run.GetAdjustedRealTime()};
}

}  // namespace warpgauge::detail
