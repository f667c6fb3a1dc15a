#include "tune/tune_options.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <thread>

#include "common/files.hpp"
#include "runner/command_line.hpp"
#include "sweep/expand.hpp"

namespace warpgauge::detail {

std::optional<TuneOptions> parse_tune_options(int argc, const char* const* argv) {
  TuneOptions options;
  Options& harness = options.harness;
  harness.executable = argv[0];
  harness.processes = 3;
  constexpr unsigned kUsualMostJobs = 32;  // each is a process of up to some hundred MB
  options.jobs =
      static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, kUsualMostJobs));
  std::vector<std::string> axes;
  std::string cache = "cold";

  CLI::App app(
      "Tunes a captured launch, checking every configuration against its captured output.");
  app.set_version_flag("--version", "warpgauge " WARPGAUGE_VERSION);
  app.add_option("CAPTURE", options.capture, "The capture's JSON file")->required();
  app.add_option("--out-dir", harness.out_dir,
                 "Write DIR/<gpu>-<capture>.json (CAPTURE's name with .results for .json)")
      ->type_name("DIR");
  app.add_option("--budget", options.budget, "Search, trying this many configurations (all)")
      ->check(between(1, kMaxCombinations))
      ->type_name("N");
  app.add_option("--seed", options.seed, "Of the search (0)")->type_name("N");
  app.add_option("--axis", axes, "Narrow a tunable's values; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME=V1,V2");
  app.add_option("--absolute-tolerance", options.tolerance.absolute,
                 "For real outputs (the type's own)")
      ->check(between(0, 1e300));
  app.add_option("--relative-tolerance", options.tolerance.relative,
                 "For real outputs (the type's own)")
      ->check(between(0, 1e300));
  app.add_option("--processes", harness.processes, "Processes that measure the finalists (3)")
      ->check(between(1, 1000))
      ->type_name("N");
  app.add_option("--cache", cache, "L2 before each sample (cold)")
      ->check(CLI::IsMember({"cold", "hot"}));
  app.add_option("--timeout", harness.timeout_seconds, "Limit for one configuration (60)")
      ->check(between(0.001, 86'400))
      ->type_name("SECONDS");
  app.add_option("--device", harness.devices.front(), "The CUDA device (0)")
      ->check(between(0, 1023))
      ->type_name("N");
  app.add_option("--jobs", options.jobs, "Compilations at a time (one per core, up to 32)")
      ->check(between(1, 1024))
      ->type_name("N");
  app.add_flag("--restart", options.restart, "Replace earlier results instead of resuming them");
  app.add_flag("--in-process", harness.in_process,
               "Start no workers, for debuggers and compute-sanitizer");
  if (!parse_command_line(app, argc, argv)) return std::nullopt;

  harness.cache = cache == "hot" ? Cache::hot : Cache::cold;
  // An application's data may have any structure, and its kernel is known to compute.
  harness.settings.other_inputs = OtherInputs::never;
  if (harness.in_process) harness.processes = 1;
  for (const std::string& axis : axes) harness.axes.push_back(parse_override(axis));
  if (harness.out_dir.empty()) {
    harness.out_dir =
        std::filesystem::path(options.capture).filename().replace_extension(".results");
  }
  harness.file_suffix = "-" + file_stem(std::filesystem::path(options.capture).stem());
  return options;
}

}  // namespace warpgauge::detail
