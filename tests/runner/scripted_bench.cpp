// The real runner over a backend that follows a script, so that everything but the measuring is
// tested without a GPU. Its times are made up.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <thread>

#include <warpgauge/warpgauge.hpp>

#include "common/errors.hpp"
#include "runner/run.hpp"

namespace warpgauge::detail {
namespace {

void nothing(Case& /*c*/) {}

WARPGAUGE_BENCHMARK(curve, nothing)
    .workload("n", {100, 200})
    .tune("block", {64, 128, 256})
    .ship({{"block", 64}})
    .ship_on("Scripted", {{"block", 128}})
    .mark("classic", {{"block", 256}});
WARPGAUGE_BENCHMARK(library, nothing)
    .workload("n", {100, 200})
    .reference_for("curve")
    .cache(Cache::hot);
WARPGAUGE_BENCHMARK(fault, nothing)
    .tune("kind", {"before", "skip", "wrong", "fatal", "crash", "exit", "hang", "after"});
WARPGAUGE_BENCHMARK(slow_reference, nothing);
WARPGAUGE_BENCHMARK(fragile, nothing).tune("block", {64, 128});
WARPGAUGE_BENCHMARK(hates_graphs, nothing);
WARPGAUGE_BENCHMARK(doubtful, nothing)
    .workload("kind", {"constant", "remembers", "needs_its_values", "crashes_late", "strays"});
WARPGAUGE_BENCHMARK(hates_tracing, nothing);
WARPGAUGE_BENCHMARK(loaded_early, nothing);
WARPGAUGE_BENCHMARK(wears_process, nothing).tune("turn", {1, 2});
WARPGAUGE_BENCHMARK(one_block, nothing).tune("block", {64}).no_heuristic();
WARPGAUGE_BENCHMARK(text, nothing).tune("label", {"a,\"b\" <µ>"});

void pause_for(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

void act_out(const std::string& kind, Outcome& outcome) {
  if (kind == "crash") std::raise(SIGSEGV);
  if (kind == "exit") _exit(0);
  if (kind == "hang") {
    std::cerr << "hanging\n";
    pause_for(5000);
  }
  if (kind == "skip") outcome.status = Status::skipped;
  if (kind == "wrong" || kind == "fatal") outcome.status = Status::failed;
  if (kind == "wrong") outcome.verification = Verification::failed;
  outcome.fatal = kind == "fatal";
  outcome.message = "scripted " + kind;
}

void script_doubts(const std::string& kind, const RunSettings& settings, const Listener& listener,
                   Outcome& outcome) {
  if (kind == "constant" || kind == "remembers") {
    if (settings.other_inputs == OtherInputs::second) {
      outcome.status = Status::failed;
      outcome.doubt = Doubt::unmoved_output;
    }
    if (kind == "remembers" && settings.other_inputs == OtherInputs::first)
      act_out("wrong", outcome);
  }
  if (kind == "needs_its_values" && settings.other_inputs != OtherInputs::never) {
    listener.doubt(Doubt::other_inputs);
    act_out("crash", outcome);
  }
  if (kind == "crashes_late" && settings.timer == Timer::graph) {
    listener.doubt(Doubt::graph_timer);
    listener.doubt(Doubt::none);
    act_out("crash", outcome);
  }
  outcome.may_stray = kind == "strays";
  if (settings.find_stray_work) outcome.stray_us = 3;
}

void script_operations(const std::string& name, bool has_timed, Outcome& outcome) {
  if (name == "hates_tracing") act_out("crash", outcome);
  Operation launch{Operation::Kind::launch, 1, 3};
  launch.kernel = {"_Z5sharev", "share()", 16,
                   0,           0,         name == "loaded_early" && has_timed ? "" : "f00d"};
  launch.dynamic_shared_bytes = has_timed ? 1 : 0;  // Tells a test which process traced.
  outcome.operations = tallied({launch, {Operation::Kind::copy, 1, 2, 64}, launch});
}

class ScriptedBackend : public Backend {
 public:
  DeviceInfo identify(int device) override {
    if (device > 1) throw NoGpuError("there is no such device");
    DeviceInfo info;
    std::strncpy(info.properties.name, "Scripted GPU (v2)", sizeof(info.properties.name));
    info.uuid = "GPU-" + std::to_string(device) + "-scripted";
    info.peak_bytes_per_second = 1e9;
    info.properties.l2CacheSize = device == 1 ? 1000 : 0;
    return info;
  }

  void open() override {
    if (std::getenv("SCRIPTED_WRONG_BUILD") != nullptr) throw WrongBuild("scripted wrong build");
    if (std::getenv("SCRIPTED_OPEN_BUG") != nullptr) throw std::runtime_error("scripted bug");
  }

  Outcome run(const Configuration& configuration, const RunSettings& settings,
              const Listener& listener) override {
    const std::string& name = configuration.definition->name;
    std::cout << "a benchmark's own output\n";
    Outcome outcome;
    outcome.verification = Verification::passed;
    outcome.amounts.bytes = 1000;
    outcome.counters["not_finite"] = NAN;
    double net_us = 10;
    if (configuration.tuning.find("block") != nullptr) {
      const auto block = configuration.tuning.get<unsigned>("block");
      net_us += std::abs(std::log2(block / 128.0));
      outcome.kernel.emplace();
      outcome.kernel->block = {block, 1, 1};
      outcome.kernel->grid = {1, 1, 1};
      outcome.kernel->heuristic_block = 192;
      if (name == "fragile" && block == 192) act_out("crash", outcome);
    }
    if (name == "fault") act_out(configuration.tuning.get<std::string>("kind"), outcome);
    if (name == "hates_graphs" && settings.timer == Timer::graph) {
      listener.doubt(Doubt::graph_timer);
      act_out("exit", outcome);
    }
    if (name == "doubtful")
      script_doubts(configuration.workload.get<std::string>("kind"), settings, listener, outcome);
    outcome.needs_fresh_process = name == "wears_process" && settings.watch_graphs && turns_++ != 0;
    if (name == "slow_reference") {
      listener.pause_timeout(true);
      pause_for(1500);
      listener.pause_timeout(false);
    }
    if (settings.trace) script_operations(name, has_timed_, outcome);
    has_timed_ = has_timed_ || !settings.trace;
    Round round;
    round.gross_us.assign(std::max<std::size_t>(settings.limits.min_samples, 8), net_us + 4);
    round.control_us.assign(round.gross_us.size(), 4);
    round.contended = round.throttled = name == "text";
    outcome.timing = summarize({round}, true, settings.timer);
    return outcome;
  }

 private:
  int turns_ = 0;
  bool has_timed_ = false;
};

void plain_fine(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) benchmark::ClobberMemory();
  state.counters["not_finite"] = NAN;
}
BENCHMARK(plain_fine)->Iterations(7);

void plain_error(benchmark::State& state) {
  state.SkipWithError("scripted error");
}
BENCHMARK(plain_error);

void plain_throws(benchmark::State& /*state*/) {
  throw std::runtime_error("scripted exception");
}
BENCHMARK(plain_throws);

}  // namespace
}  // namespace warpgauge::detail

int main(int argc, char** argv) {
  for (const char* key : {"library", "team", "timing_method"})
    benchmark::AddCustomContext(key, "custom");
  return warpgauge::detail::run(
      argc, argv, [] { return std::make_unique<warpgauge::detail::ScriptedBackend>(); });
}
