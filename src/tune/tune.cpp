#include "tune/tune.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "common/errors.hpp"
#include "common/hash.hpp"
#include "common/statistics.hpp"
#include "launch/compile/compiler.hpp"
#include "results/descriptions.hpp"
#include "runner/context.hpp"
#include "runner/interrupt.hpp"
#include "runner/run.hpp"
#include "sweep/expand.hpp"
#include "sweep/registry.hpp"
#include "tune/recorded_limits.hpp"
#include "tune/resume.hpp"
#include "tune/runtime_benchmark.hpp"
#include "tune/tuner.hpp"

namespace warpgauge::detail {
namespace {

// Workers do this too, from the same command line.
Entry register_capture(const Capture& capture, const TuneOptions& options) {
  Definition& definition = new_definition(capture.key, runtime_compiler());
  Instantiator::walk(
      definition, [&](Case& c) { describe_capture(c, capture, options.tolerance); },
      std::tuple<>{});
  Entry blank{{&definition, 0, {}, {}}, options.harness.cache.value_or(Cache::cold)};
  for (std::size_t i = 0; i < capture.problem_size.size(); ++i) {
    std::string axis(1, "xyz"[i]);
    const auto taken = [&](const Tunable& tunable) { return tunable.name == axis; };
    while (std::any_of(capture.spec->tunables.begin(), capture.spec->tunables.end(), taken))
      axis += '_';
    Benchmark(definition).workload_list({axis}, {{capture.problem_size[i]}});
    blank.configuration.workload.set(axis, capture.problem_size[i]);
  }
  add_tunables(definition, capture.spec);
  return blank;
}

Json context_for(const TuneOptions& options, const Entry& blank) {
  Plan plan;
  plan.configurations = {blank.configuration};
  plan.hash = hash_text(blank.configuration.workload_name());
  Json context = run_context(options.harness, plan);
  context["git_commit"] = "unknown";  // the kernel is not from this executable's sources
  context["capture"] = std::filesystem::path(options.capture).filename();
  return context;
}

// Of everything that must be the same for an earlier run's rows to stand beside new ones.
std::string job_hash(const Capture& capture, const TuneOptions& options, const Json& context) {
  std::ostringstream job;
  for (const char* field : {"binary_hash", "cache", "gpu_uuid", "driver_version"})
    job << context[field];
  job << options.tolerance.absolute.value_or(-1) << ' ' << options.tolerance.relative.value_or(-1);
  for (const AxisOverride& change : options.harness.axes) job << Json{change.axis, change.values};
  job << inputs_hash(compile_request(*capture.spec, default_configuration(*capture.spec),
                                     device_attributes(limits_from(context))))
      << std::ifstream(options.capture).rdbuf();
  return hash_text(job.str());
}

void print_conclusion(const WorkloadResults& workload, const TuneOptions& options) {
  const auto ranking = workload.ranking();
  if (!ranking) throw std::runtime_error("no configuration could be measured");
  const auto& entries = workload.entries;
  const auto time = [](const Entry& entry) { return entry.time_us(); };
  std::cout << fmt::format(
      "  {} configurations tried, {} dropped early\n", entries.size(),
      std::count_if(entries.begin(), entries.end(), [](const Entry& e) { return e.dropped; }));
  for (const Entry& entry : entries) {
    if (entry.configuration.marks().empty() || entry.times_us().empty()) continue;
    std::cout << fmt::format("  the best is {:.2f}x as fast as the default\n",
                             time(entry) / time(entries[ranking->best]));
  }
  std::cerr << "`warpgauge wisdom` turns " << options.harness.out_dir << " into wisdom\n";
}

int supervise(const Capture& capture, const TuneOptions& options, const Entry& blank,
              const BackendFactory& make_backend) {
  std::vector<Configuration> space;
  if (options.budget == 0) {
    double combinations = 1;
    for (const AxisTable& table : overridden(registry().back().tables, options.harness.axes)) {
      combinations *= static_cast<double>(table.rows.size());
    }
    if (combinations > kMaxCombinations) {
      throw UsageError(fmt::format("{} has {:.0f} combinations: search them with --budget",
                                   options.capture, combinations));
    }
    space = expand(registry(), options.harness.axes);
  } else {
    check_overrides(registry(), options.harness.axes);
  }
  // After expanding, which would insist that the restrictions allow it.
  Benchmark(registry().back()).mark("default", default_configuration(*capture.spec));

  Publisher publisher(options.harness);
  catch_interrupts(options.harness.in_process);
  Results results;
  results.context = context_for(options, blank);
  const auto publish = [&] {
    if (!results.workloads.empty() && !results.workloads[0].entries.empty())
      publisher.publish(results);
  };
  try {
    WorkerRelay workers(options.harness.devices.front(), options.harness, make_backend, results,
                        publisher);
    for (const std::string& warning : check_arrays(capture, options.tolerance))
      workers.progress().note("warning: " + warning);
    workers.open();
    results.context["job_hash"] = job_hash(capture, options, results.context);
    std::vector<Entry>& entries = results.workloads.emplace_back().entries;
    if (!options.restart)
      entries = resumed_entries(publisher.path_in_out_dir(results), results.context, blank);
    if (!entries.empty()) {
      workers.progress().note(fmt::format(
          "resuming after {} configurations (--restart measures them again)", entries.size()));
    }
    Tuner tuner(*capture.spec, options, limits_from(results.context), workers, blank, entries);
    options.budget == 0 ? tuner.screen_all(space) : tuner.screen_by_search();
    if (entries.empty())
      throw std::runtime_error("the restrictions allow no configuration on this GPU");
    tuner.confirm();
  } catch (...) {
    publish();
    throw;
  }
  results.completed = true;
  publish();
  print_conclusion(results.workloads[0], options);
  return results.any_failed() ? kBroken : kPassed;
}

}  // namespace

int tune(int argc, char** argv, const BackendFactory& make_backend) {
  return exit_code_of([&]() -> int {
    const std::optional<TuneOptions> options = parse_tune_options(argc, argv);
    if (!options) return kPassed;
    try {
      const Capture capture = read_capture(options->capture);
      const Entry blank = register_capture(capture, *options);
      const auto compile_for = [&](Channel& channel, const Json& first) {
        serve_compilations(channel, first, *capture.spec);
      };
      if (serve_supervisor(make_backend, compile_for)) return kPassed;
      return supervise(capture, *options, blank, make_backend);
    } catch (const std::invalid_argument& error) {
      throw UsageError(error.what());
    }
  });
}

}  // namespace warpgauge::detail
