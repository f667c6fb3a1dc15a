#include "runner/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/hash.hpp"
#include "runner/earlier_files.hpp"
#include "runner/google_benchmark.hpp"
#include "sweep/expand.hpp"
#include "sweep/heuristic.hpp"
#include "sweep/registry.hpp"

namespace warpgauge::detail {

Plan make_plan(const Options& options) {
  const std::vector<Configuration> all = expand(registry(), options.axes);
  check_references(registry());
  Matches matches = match(all, options.filter);
  if (matches.configurations.empty() && matches.plain.empty()) {
    throw std::runtime_error(
        options.filter.empty()
            ? "there is no benchmark to run"
            : fmt::format("no benchmark matches '{}' (see --benchmark_list_tests)",
                          options.filter));
  }

  std::set<std::string> names(matches.plain.begin(), matches.plain.end());
  for (const Configuration& configuration : matches.configurations)
    names.insert(configuration.run_name());

  Plan plan;
  const Durations earlier =
      options.balance_by.empty() ? Durations() : earlier_durations(options.balance_by);
  plan.configurations = take_shard(matches.configurations, options.shard, earlier);
  if (options.shard.index == 1) plan.plain = std::move(matches.plain);
  plan.needs_gpu = !matches.configurations.empty();
  for (const Configuration& configuration : all) {
    if (names.count(configuration.run_name()) == 0)
      plan.partial_curves.insert(curve_of(configuration));
  }
  // Shards that were balanced by different times could all leave one workload out.
  plan.hash = hash_text(fmt::format("{}{}", fmt::join(names, "\n"), fmt::join(earlier, "\n")));
  return plan;
}

}  // namespace warpgauge::detail
