#include "runner/context.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <fstream>
#include <sstream>
#include <thread>

#include "common/errors.hpp"
#include "common/git_commit.hpp"
#include "common/hash.hpp"
#include "results/descriptions.hpp"
#include "results/results.hpp"
#include "runner/interpreter.hpp"

namespace warpgauge::detail {
namespace {

constexpr int kSchema = 1;

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T+00:00", std::gmtime(&now));
  return text.data();
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

std::string binary_hash() {
  static const std::string kHash = [] {
    std::ostringstream bytes;
    bytes << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
    return hash_text(bytes.str());
  }();
  return kHash;
}

}  // namespace

Json run_context(const Options& options, const Plan& plan) {
  std::set<std::string> compilers;
  std::set<std::string> caches;
  for (const Configuration& configuration : plan.configurations) {
    compilers.insert(configuration.definition->compiler);
    caches.insert(to_string(options.settings_for(configuration).cache));
  }
  if (caches.empty()) caches.insert(to_string(options.cache.value_or(Cache::cold)));

  Json context = {
      {"date", date_now()},
      {"host_name", host_name()},
      {"executable", options.executable},
      {"num_cpus", std::thread::hardware_concurrency()},
      {"json_schema_version", 1},
      {"warpgauge_schema", kSchema},
      {"warpgauge_version", WARPGAUGE_VERSION},
      {"timing_method", kTimingMethod},
      {"timer_resolution_us", kTimerResolutionUs},
      {"sustained_seconds", options.settings.sustained_seconds},
      {"binary_hash", interpreter() ? "" : binary_hash()},
      {"git_commit", git_commit()},
      {"compiler", fmt::format("{}", fmt::join(compilers, "; "))},
      {"cache", caches.size() == 1 ? *caches.begin() : "mixed"},
      {"processes", options.processes},
      {"shard",
       {{"index", options.shard.index}, {"count", options.shard.count}, {"plan", plan.hash}}}};

  if (const auto& script = interpreter()) {
    context.update({{"binary_hash", script->script_hash},
                    {"git_commit", script->git_commit},
                    {"interpreter", script->command}});
  }

  Json own = device_fields({});
  own.update(
      {{"gpu_index", 0}, {"completed", false}, {"warnings", nullptr}, {"phase_seconds", nullptr}});
  own.update(context);
  const auto reserved = [&](const std::string& key) {
    return key != "git_commit" && own.contains(key);
  };
  // What the program added with benchmark::AddCustomContext yields to our fields and to the flag.
  if (const auto* custom = benchmark::internal::GetGlobalContext()) {
    for (const auto& [key, value] : *custom) {
      if (!reserved(key)) context[key] = value;
    }
  }
  for (const auto& [key, value] : options.context) {
    if (reserved(key)) {
      throw UsageError(fmt::format("--benchmark_context: '{}' is warpgauge's own field", key));
    }
    context[key] = value;
  }
  return context;
}

}  // namespace warpgauge::detail
