#include "runner/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <set>

#include "common/errors.hpp"
#include "device/platform.hpp"
#include "device/tracing.hpp"
#include "runner/command_line.hpp"

namespace warpgauge::detail {
namespace {

constexpr int kMaxProcesses = 1000;
constexpr double kMaxSeconds = 86'400;
constexpr const char* kBenchmarkGroup =
    "Google Benchmark's options (also read from BENCHMARK_* variables)";

CLI::Validator seconds_from(double lowest) {
  return between(lowest, kMaxSeconds, " seconds");
}

class Parser {
 public:
  Parser() {
    app_.footer(
        "Exit codes: 0 passed, 2 bad usage, 3 something failed or nothing matched, 4 no usable "
        "GPU.");
    app_.set_version_flag("--version", "warpgauge " WARPGAUGE_VERSION);
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    declare_own();
    declare_google_benchmark();
  }

  std::optional<Options> parse(int argc, const char* const* argv) {
    options_.executable = argv[0];
    if (!parse_command_line(app_, argc, argv)) return std::nullopt;
    read_values();
    settle_processes();
    check_devices();
    collect_plain_flags();
    return options_;
  }

 private:
  void declare_own() {
    const auto all = CLI::MultiOptionPolicy::TakeAll;
    app_.add_option("--out-dir", options_.out_dir, "Write DIR/<gpu>.json")->type_name("DIR");
    app_.add_option("--devices", options_.devices, "Devices to measure, in turn (0)")
        ->delimiter(',')
        ->multi_option_policy(all)
        ->check(CLI::Range(0, 1023).description(""))
        ->type_name("0,1");
    app_.add_option("--processes", options_.processes,
                    "Processes that measure each configuration (5)")
        ->check(CLI::Range(1, kMaxProcesses).description(""))
        ->type_name("N");
    app_.add_option("--cache", cache_, "L2 before each sample (the benchmark's own, else cold)")
        ->check(CLI::IsMember({"cold", "hot"}));
    app_.add_option("--timer", timer_, "Events, or finer time stamps inside a graph (events)")
        ->group(group_if(has_graph_timer()))
        ->check(CLI::IsMember({"events", "graph"}));
    app_.add_option("--events-for", events_for_, "Use events for what matches; may be repeated")
        ->group(group_if(has_graph_timer()))
        ->multi_option_policy(all)
        ->type_name("REGEX");
    app_.add_option("--sustained", options_.settings.sustained_seconds,
                    "Time the work after it has run back to back for this long")
        ->check(seconds_from(0))
        ->type_name("SECONDS");
    app_.add_flag("--plain-buffers", options_.settings.plain_buffers,
                  "Allocate buffers plainly, and never move them to other pages");
    app_.add_flag("--no-kernels", options_.no_kernels, "Do not record which kernels ran");
    app_.add_flag("--counts", options_.counts,
                  "Count the work's memory, waits and copies even with --no-kernels");
    app_.add_flag("--kernels-only", options_.settings.trace,
                  "Record them, and neither time nor check them")
        ->group(group_if(can_trace()));
    app_.add_option("--axis", axes_, "Replace an axis's values; may be repeated")
        ->multi_option_policy(all)
        ->type_name("NAME=V1,V2");
    app_.add_option("--timeout", options_.timeout_seconds,
                    "Limit for one configuration in one process (60)")
        ->check(seconds_from(0.001))
        ->type_name("SECONDS");
    app_.add_option("--shard", shard_, "Run the I-th of N parts, from 1")->type_name("I/N");
    app_.add_option("--balance-by", options_.balance_by,
                    "Make the parts equally long, by the times in earlier results")
        ->type_name("PATH");
    app_.add_flag("--no-heuristic", no_heuristic_, "Do not add the occupancy heuristic's block");
    app_.add_flag("--in-process", options_.in_process,
                  "Start no workers, for debuggers and compute-sanitizer");
    app_.add_flag("--profile", options_.settings.profile,
                  "In process, one unheld launch each, for ncu");
  }

  /// --help lists a flag only where it can work, and the gate goes by that.
  [[nodiscard]] std::string group_if(bool works) {
    return works ? app_.option_defaults()->get_group() : "";
  }

  static CLI::Option* as_google(CLI::Option* option) {
    std::string variable = option->get_lnames().front();
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    return option->envname(variable)->group(kBenchmarkGroup);
  }

  template <typename T>
  CLI::Option* option(const std::string& name, T& value, const std::string& help) {
    return as_google(app_.add_option("--benchmark_" + name, value, help));
  }

  void flag(const std::string& name, bool& value, const std::string& help) {
    as_google(app_.add_flag("--benchmark_" + name, value, help));
  }

  void declare_google_benchmark() {
    const auto formats = CLI::IsMember({"console", "json", "csv"});
    option("filter", options_.filter, "Run what matches; a leading - runs the rest")
        ->type_name("REGEX")
        ->expected(0, 1);
    flag("list_tests", options_.list, "Print run names and stop");
    option("repetitions", repetitions_, "The same as --processes")
        ->check(CLI::Range(1, kMaxProcesses).description(""))
        ->type_name("N");
    option("min_time", min_time_, "Sample for at least this long, or this often")
        ->type_name("0.5s|50x");
    option("min_warmup_time", options_.settings.min_warm_up_seconds,
           "Warm up for at least this long")
        ->check(seconds_from(0))
        ->type_name("SECONDS");
    flag("dry_run", options_.settings.limits.dry_run, "One process and one sample");
    flag("enable_random_interleaving", options_.shuffle, "Shuffle the order in each process");
    option("format", format_, "Of standard output (console)")->check(formats);
    option("out", options_.out, "Also write this file")->type_name("FILE");
    option("out_format", out_format_, "Of that file (json)")->check(formats);
    flag("report_aggregates_only", options_.report_aggregates_only,
         "Leave processes' rows out of both");
    flag("display_aggregates_only", options_.display_aggregates_only,
         "Leave them out of standard output");
    option("time_unit", options_.time_unit, "Of times shown, real_time and cpu_time (us)")
        ->check(CLI::IsMember({"ns", "us", "ms", "s"}));
    option("context", context_, "Add to the file's context")
        ->delimiter(',')
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->type_name("KEY=VALUE");
    option("color", plain_text_, "For plain BENCHMARK()s")
        ->check(CLI::IsMember({"auto", "true", "false", "yes", "no", "1", "0"}).description(""));
    flag("counters_tabular", plain_switch_, "For plain BENCHMARK()s");
    option("perf_counters", plain_text_, "For plain BENCHMARK()s");
    app_.add_option("--v", verbosity_, "For plain BENCHMARK()s")->group(kBenchmarkGroup);
  }

  void read_values() {
    static const std::map<std::string, Format> formats = {
        {"console", Format::console}, {"json", Format::json}, {"csv", Format::csv}};
    options_.format = formats.at(format_);
    options_.out_format = formats.at(out_format_);
    options_.heuristic = !no_heuristic_;
    options_.shard = parse_shard(shard_);
    if (!cache_.empty()) options_.cache = cache_ == "hot" ? Cache::hot : Cache::cold;
    options_.settings.timer = timer_ == "graph" ? Timer::graph : Timer::events;
    for (const std::string& pattern : events_for_) read_events_for(pattern);
    for (const std::string& axis : axes_) options_.axes.push_back(parse_override(axis));
    for (const std::string& pair : context_) {
      const std::size_t equals = pair.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw UsageError(fmt::format("--benchmark_context '{}': expected KEY=VALUE", pair));
      }
      options_.context[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    if (!min_time_.empty()) read_min_time();
  }

  void read_events_for(const std::string& pattern) {
    try {
      options_.events_for.emplace_back(pattern, std::regex::extended);  // as --benchmark_filter
    } catch (const std::regex_error&) {
      throw UsageError(fmt::format("--events-for '{}' is not a regular expression", pattern));
    }
  }

  void read_min_time() {
    constexpr double kMaxSamples = 1e7;
    char* end = nullptr;
    const double amount = std::strtod(min_time_.c_str(), &end);
    const std::string unit = end;
    const bool number = end != min_time_.c_str() && amount >= 0;
    SamplingLimits& limits = options_.settings.limits;
    if (number && unit == "x" && amount >= 1 && amount <= kMaxSamples &&
        amount == std::floor(amount)) {
      limits.min_samples = static_cast<std::size_t>(amount);
    } else if (number && (unit.empty() || unit == "s") && amount <= kMaxSeconds) {
      limits.min_seconds = amount;
    } else {
      throw UsageError(
          fmt::format("--benchmark_min_time '{}': expected seconds (0.5s, up to {}) or "
                      "samples (50x, up to {:.0f})",
                      min_time_, kMaxSeconds, kMaxSamples));
    }
  }

  void settle_processes() {
    const bool asked = app_.count("--processes") != 0;
    if (!asked && repetitions_ != 0) options_.processes = repetitions_;
    options_.in_process = options_.in_process || options_.settings.profile;
    if (options_.in_process && asked && options_.processes != 1) {
      throw UsageError("--in-process and --profile use one process: drop --processes");
    }
    const bool is_quick_look =
        options_.in_process || options_.settings.limits.dry_run || options_.settings.trace;
    if (is_quick_look) options_.processes = 1;
    if (options_.settings.timer == Timer::graph && !has_graph_timer()) {
      throw UsageError("--timer graph needs CUDA: a program for HIP is timed with events");
    }
    if (options_.settings.trace && !can_trace()) {
      throw UsageError("--kernels-only needs CUDA's CUPTI, which this program was built without");
    }
    if (options_.settings.trace) options_.settings.timer = Timer::events;
    const bool writes_json = !options_.out_dir.empty() || options_.format == Format::json ||
                             (!options_.out.empty() && options_.out_format == Format::json);
    options_.can_trace = can_trace() && !is_quick_look;
    options_.record_kernels = writes_json && options_.can_trace && !options_.no_kernels;
    if (options_.settings.trace || options_.settings.profile)
      options_.settings.other_inputs = OtherInputs::never;
    options_.settings.watch_graphs =
        options_.settings.timer == Timer::graph && !options_.in_process;
  }

  void check_devices() const {
    const auto& devices = options_.devices;
    if (std::set<int>(devices.begin(), devices.end()).size() != devices.size()) {
      throw UsageError("--devices names a device twice");
    }
    if (devices.size() > 1 && (!options_.out.empty() || options_.format != Format::console)) {
      throw UsageError(
          "one JSON or CSV document holds one GPU: use --out-dir with several --devices");
    }
  }

  void collect_plain_flags() {
    auto& flags = options_.plain_flags;
    for (const char* name :
         {"--benchmark_repetitions", "--benchmark_min_warmup_time", "--benchmark_time_unit",
          "--benchmark_color", "--benchmark_perf_counters", "--v"}) {
      const auto& given = app_[name]->results();
      if (!given.empty()) flags.push_back(fmt::format("{}={}", name, given.back()));
    }
    if (options_.shuffle) flags.emplace_back("--benchmark_enable_random_interleaving=true");
    if (plain_switch_) flags.emplace_back("--benchmark_counters_tabular=true");
    if (options_.report_aggregates_only || options_.display_aggregates_only) {
      flags.emplace_back("--benchmark_display_aggregates_only=true");
    }
    const SamplingLimits& limits = options_.settings.limits;
    if (min_time_.empty() && !limits.dry_run) return;
    // Before 1.8 the flag is a bare number of seconds.
    if (WARPGAUGE_MIN_TIME_HAS_UNITS != 0 && limits.min_samples != 0) {
      flags.push_back(fmt::format("--benchmark_min_time={}x", limits.min_samples));
    } else {
      flags.push_back(fmt::format("--benchmark_min_time={}{}", limits.min_seconds,
                                  WARPGAUGE_MIN_TIME_HAS_UNITS != 0 ? "s" : ""));
    }
  }

  CLI::App app_{"Sweeps, times and checks the GPU kernels registered in this program."};
  Options options_;
  std::string cache_;
  std::string timer_;
  std::vector<std::string> events_for_;
  std::vector<std::string> axes_;
  std::string shard_ = "1/1";
  bool no_heuristic_ = false;
  int repetitions_ = 0;
  std::string min_time_;
  std::string format_ = "console";
  std::string out_format_ = "json";
  std::vector<std::string> context_;
  std::string plain_text_;
  bool plain_switch_ = false;
  int verbosity_ = 0;
};

}  // namespace

RunSettings Options::settings_for(const Configuration& configuration) const {
  RunSettings own = settings;
  own.cache = cache.value_or(configuration.definition->cache);
  for (const std::regex& pattern : events_for) {
    if (std::regex_search(configuration.run_name(), pattern)) own.timer = Timer::events;
  }
  return own;
}

std::optional<Options> parse_options(int argc, const char* const* argv) {
  return Parser().parse(argc, argv);
}

}  // namespace warpgauge::detail
