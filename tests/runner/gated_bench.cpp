// The real runner over benchmarks and outcomes that tests/python/gated_program.py describes, so
// that the gate is tested without a GPU. Its times are made up.

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#include <warpgauge/warpgauge.hpp>

#include "common/errors.hpp"
#include "runner/run.hpp"

namespace warpgauge::detail {
namespace {

constexpr double kControlUs = 4;
constexpr std::size_t kSamples = 32;

const Json& script() {
  const char* text = std::getenv("GATED_SCRIPT");
  static const Json kScript = Json::parse(text != nullptr ? text : "{}");
  return kScript;
}

/// What the script says of `benchmark/block`. Notes that it was asked.
const Json& step_for(const std::string& key) {
  std::ofstream(script().at("log").get<std::string>(), std::ios::app) << key << '\n';
  return script().at("steps").at(key);
}

void pause_for(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

Timing timing_of(const Json& step, Timer timer) {
  Round round;
  round.gross_us.assign(kSamples, step.value("time_us", 1.0) + kControlUs);
  round.control_us.assign(kSamples, kControlUs);
  round.contended = step.value("contended", false);
  Timing timing = summarize({round}, step.value("held", true), timer);
  timing.mean_us *= step.value("mean_factor", 1.0);
  return timing;
}

Operations operations_of(const std::string& name, const Json& fingerprint) {
  if (fingerprint.is_null()) return {};
  Operation launch{Operation::Kind::launch, 1, 3};
  launch.kernel = {name, name, 16, 0, 0, fingerprint.get<std::string>()};
  return tallied({launch});
}

class GatedBackend : public Backend {
 public:
  DeviceInfo identify(int device) override {
    const auto models = script().value("cards", std::vector<std::string>(2, "GPU"));
    if (device >= static_cast<int>(models.size())) throw NoGpuError("there is no such device");
    DeviceInfo info;
    models[device].copy(info.properties.name, sizeof(info.properties.name) - 1);
    info.uuid = "GPU-" + std::to_string(device) + "-gated";
    return info;
  }

  void open() override {}

  Outcome run(const Configuration& configuration, const RunSettings& settings,
              const Listener& /*listener*/) override {
    const std::string& name = configuration.definition->name;
    const Json& benchmark = script().at("benchmarks").at(name);
    const Json& step = step_for(name + "/" + configuration.tuning.get<std::string>("block"));
    if (!settings.trace) pause_for(step.value("takes_ms", 0));
    Outcome outcome;
    outcome.kernel.emplace();
    outcome.kernel->block = {configuration.tuning.get<unsigned>("block"), 1, 1};
    outcome.kernel->heuristic_block = benchmark.value("heuristic", 0U);
    outcome.verification = step.value("checked", true) ? Verification::passed : Verification::none;
    outcome.warnings = step.value("warnings", std::vector<std::string>());
    outcome.message = step.value("error", "");
    if (settings.timer == Timer::graph && step.contains("timer_fallback")) {
      outcome.message = step.at("timer_fallback").get<std::string>();
      outcome.doubt = Doubt::graph_timer;
    }
    if (!outcome.message.empty()) {
      outcome.status = Status::failed;
      outcome.verification = step.value("wrong", false) ? Verification::failed : Verification::none;
      return outcome;
    }
    outcome.timing = timing_of(step, settings.timer);
    outcome.may_stray = step.contains("synchronisations");
    if (settings.trace) outcome.costs = Costs{0, 0, step.value("synchronisations", 0U)};
    if (settings.time_by_trace && step.contains("traced_us")) {
      outcome.timing =
          timing_of({{"time_us", step.at("traced_us")}, {"held", false}}, Timer::trace);
    }
    if (settings.trace) outcome.operations = operations_of(name, benchmark.at("fingerprint"));
    return outcome;
  }
};

void plain(benchmark::State& state) {
  const double seconds = step_for("plain/1").at("time_us").get<double>() / 1e6;
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(seconds);
}

void register_benchmarks() {
  for (const auto& [name, described] : script().at("benchmarks").items()) {
    if (name == "plain") {
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): its registry owns it.
      benchmark::RegisterBenchmark("plain", plain)->UseManualTime()->Iterations(1);
      continue;
    }
    const auto blocks = described.at("blocks").get<std::vector<int>>();
    Benchmark registered = register_benchmark(name, [](Case& /*c*/) {})
                               .workload("n", {1000})
                               .tune("block", Values(blocks.begin(), blocks.end()));
    if (!described.contains("heuristic")) registered.no_heuristic();
    if (described.contains("shipped"))
      registered.ship({{"block", described.at("shipped").get<int>()}});
  }
}

}  // namespace
}  // namespace warpgauge::detail

int main(int argc, char** argv) {
  using namespace warpgauge::detail;
  return exit_code_of([&] {
    register_benchmarks();
    return run(argc, argv, [] { return std::make_unique<GatedBackend>(); });
  });
}
