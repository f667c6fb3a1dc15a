#include "sweep/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

// Gives benchmarks that share a reference line one name.
class Families {
 public:
  explicit Families(const std::vector<Configuration>& all) {
    for (const Configuration& configuration : all) {
      for (const std::string& other : configuration.definition->reference_for) {
        const std::string own = root(configuration.definition->name);
        if (own != root(other)) parents_[own] = root(other);
      }
    }
  }

  [[nodiscard]] std::string root(std::string name) const {
    while (parents_.count(name) != 0) name = parents_.at(name);
    return name;
  }

 private:
  std::map<std::string, std::string> parents_;
};

std::int64_t median_of(const Durations& durations) {
  std::vector<std::int64_t> values;
  for (const auto& [name, milliseconds] : durations) values.push_back(milliseconds);
  std::sort(values.begin(), values.end());
  return values.empty() ? 0 : values[values.size() / 2];
}

}  // namespace

Shard parse_shard(const std::string& text) {
  std::smatch parts;
  if (text.size() < 10 && std::regex_match(text, parts, std::regex(R"((\d{1,4})/(\d{1,4}))"))) {
    const Shard shard{std::stoi(parts[1]), std::stoi(parts[2])};
    if (shard.index >= 1 && shard.index <= shard.count) return shard;
  }
  throw UsageError(fmt::format("--shard '{}': expected I/N with 1 <= I <= N <= 9999", text));
}

std::vector<Configuration> take_shard(const std::vector<Configuration>& all, Shard shard,
                                      const Durations& earlier) {
  const Families families(all);
  const auto unit_of = [&](const Configuration& configuration) {
    return families.root(configuration.definition->name) + path_of(configuration.workload);
  };
  const std::int64_t usual = median_of(earlier);
  std::map<std::string, std::int64_t> sizes;
  for (const Configuration& configuration : all) {
    const auto found = earlier.find(configuration.run_name());
    sizes[unit_of(configuration)] += 1 + (found != earlier.end() ? found->second : usual);
  }

  // Largest first onto the lightest shard; ties go by name, so link order does not matter.
  std::vector<std::pair<std::string, std::int64_t>> units(sizes.begin(), sizes.end());
  std::stable_sort(units.begin(), units.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::int64_t> loads(shard.count);
  std::set<std::string> own;
  for (const auto& [unit, size] : units) {
    const auto lightest = std::min_element(loads.begin(), loads.end());
    *lightest += size;
    if (lightest - loads.begin() == shard.index - 1) own.insert(unit);
  }

  std::vector<Configuration> part;
  std::copy_if(all.begin(), all.end(), back_inserter(part),
               [&](const Configuration& c) { return own.count(unit_of(c)) != 0; });
  return part;
}

}  // namespace warpgauge::detail
