#include "sweep/expand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

[[noreturn]] void reject(const Definition& definition, const std::string& mistake) {
  throw UsageError(fmt::format("benchmark '{}': {}", definition.name, mistake));
}

void check_axes(const Definition& definition) {
  std::set<std::string> names;
  for (const AxisTable& table : definition.tables) {
    for (const Axis& axis : table.axes) {
      if (axis.name.empty() || axis.name.find_first_of("/:=") != std::string::npos) {
        reject(definition, fmt::format("axis name '{}' is empty or has / : or =", axis.name));
      }
      if (!names.insert(axis.name).second) {
        reject(definition, fmt::format("axis '{}' is declared twice", axis.name));
      }
      if (table.rows.empty()) reject(definition, fmt::format("axis '{}' has no values", axis.name));
    }
    for (const Values& row : table.rows) {
      if (row.size() != table.axes.size()) {
        reject(definition, fmt::format("a listed row has {} values for {} axes", row.size(),
                                       table.axes.size()));
      }
    }
  }
}

std::size_t count_combinations(const Definition& definition, const std::vector<AxisTable>& tables) {
  std::size_t count = 1;
  for (const AxisTable& table : tables) {
    count *= table.rows.size();
    if (count > kMaxCombinations) {
      reject(definition, fmt::format("more than {} combinations of axes", kMaxCombinations));
    }
  }
  return count;
}

// The last table varies fastest.
Configuration combination(const Definition& definition, const std::vector<AxisTable>& tables,
                          std::size_t index, std::size_t count) {
  Configuration configuration{&definition, 0, {}, {}};
  for (const AxisTable& table : tables) {
    count /= table.rows.size();
    const Values& row = table.rows[index / count % table.rows.size()];
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Axis& axis = table.axes[column];
      (axis.role == Role::workload ? configuration.workload : configuration.tuning)
          .set(axis.name, row[column]);
    }
    if (&table == &tables.front()) {
      const auto& compiled = definition.tables.front().rows;
      configuration.variant = std::find(compiled.begin(), compiled.end(), row) - compiled.begin();
    }
  }
  return configuration;
}

std::vector<Configuration> sweep(const Definition& definition,
                                 const std::vector<AxisTable>& tables) {
  std::vector<std::vector<Configuration>> workloads;
  std::map<std::string, std::size_t> positions;
  const std::size_t count = count_combinations(definition, tables);
  for (std::size_t index = 0; index < count; ++index) {
    Configuration configuration = combination(definition, tables, index, count);
    try {
      if (!configuration.allowed()) continue;
    } catch (const std::exception& error) {
      reject(definition, fmt::format("a restriction failed: {}", error.what()));
    }
    const auto [at, added] = positions.emplace(configuration.workload_name(), workloads.size());
    if (added) workloads.emplace_back();
    workloads[at->second].push_back(std::move(configuration));
  }
  std::vector<Configuration> ordered;
  for (auto& workload : workloads)
    std::move(workload.begin(), workload.end(), back_inserter(ordered));
  return ordered;
}

// Against the registered sweep: --axis may leave the selected configuration out.
void check_selectors(const Definition& definition, const std::vector<Configuration>& registered) {
  const auto check_matches = [&](const Selector& selector, const char* kind) {
    if (std::none_of(registered.begin(), registered.end(), [&](const Configuration& candidate) {
          return candidate.parameters().includes(selector.settings);
        })) {
      reject(definition, fmt::format("the {} configuration {} is not in the sweep", kind,
                                     path_of(selector.settings)));
    }
  };
  for (const Selector& mark : definition.marks) check_matches(mark, "marked");
  for (const Selector& shipped : definition.shipped) {
    check_matches(shipped, "shipped");
    for (const Setting& setting : registered.front().tuning) {
      if (shipped.settings.find(setting.axis) == nullptr) {
        reject(definition, fmt::format("the shipped configuration needs '{}'", setting.axis));
      }
    }
  }
}

void check_names(const std::vector<Configuration>& configurations) {
  std::set<std::string> names;
  for (const Configuration& configuration : configurations) {
    const std::string name = configuration.base_name();
    if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return std::iscntrl(c); })) {
      reject(*configuration.definition, "a name or value has a control character");
    }
    if (!names.insert(name).second) {
      reject(*configuration.definition, fmt::format("'{}' is registered twice", name));
    }
  }
}

// A value that reaches no configuration is a typing mistake more often than a wish.
void check_used(const AxisOverride& change, const std::deque<Definition>& definitions) {
  for (const std::string& value : change.values) {
    bool known = false;
    bool used = false;
    for (const Definition& definition : definitions) {
      for (const AxisTable& table : overridden(definition.tables, {{change.axis, {value}}})) {
        for (const Axis& axis : table.axes) {
          known = known || axis.name == change.axis;
          used = used || (axis.name == change.axis && !table.rows.empty());
        }
      }
    }
    if (!known) throw UsageError(fmt::format("--axis: no benchmark has an axis '{}'", change.axis));
    if (!used) {
      throw UsageError(fmt::format("--axis {}: the axis is compiled or listed, and {} is not in it",
                                   change.axis, value));
    }
  }
}

}  // namespace

void check_overrides(const std::deque<Definition>& definitions,
                     const std::vector<AxisOverride>& overrides) {
  for (const AxisOverride& change : overrides) check_used(change, definitions);
}

void check_references(const std::deque<Definition>& definitions) {
  std::set<std::string> names;
  for (const Definition& definition : definitions) names.insert(definition.name);
  for (const Definition& definition : definitions) {
    for (const std::string& name : definition.reference_for) {
      if (names.count(name) != 0) continue;
      reject(definition, fmt::format("it is a reference for '{}', which is not registered", name));
    }
  }
}

std::vector<Configuration> expand(const std::deque<Definition>& definitions,
                                  const std::vector<AxisOverride>& overrides) {
  std::vector<Configuration> all;
  for (const Definition& definition : definitions) {
    if (!definition.mistake.empty()) reject(definition, definition.mistake);
    check_axes(definition);
    std::vector<Configuration> own = sweep(definition, definition.tables);
    if (own.empty()) reject(definition, "its restrictions allow no configuration");
    check_selectors(definition, own);
    if (!overrides.empty()) own = sweep(definition, overridden(definition.tables, overrides));
    std::move(own.begin(), own.end(), back_inserter(all));
  }
  check_overrides(definitions, overrides);
  check_names(all);
  return all;
}

}  // namespace warpgauge::detail
