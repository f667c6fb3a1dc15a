#include "results/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "results/row.hpp"

namespace warpgauge::detail {

bool Entry::closed() const {
  return !rows.empty() && !is_measured(rows.back());
}

bool Entry::failed() const {
  return !rows.empty() && is_failed(rows.back());
}

std::vector<double> Entry::values(const char* field) const {
  std::vector<double> found;
  if (failed()) return found;
  for (const Json& row : rows) {
    if (is_measured(row) && row.contains(field)) found.push_back(row[field].get<double>());
  }
  return found;
}

std::optional<Ranking> WorkloadResults::ranking() const {
  std::vector<Contender> contenders;
  contenders.reserve(entries.size());
  for (const Entry& entry : entries)
    contenders.push_back({entry.values("real_time"), entry.heuristic, entry.dropped});
  return rank(contenders);
}

bool Results::any_failed() const {
  return std::any_of(plain_rows.begin(), plain_rows.end(), is_failed) ||
         std::any_of(workloads.begin(), workloads.end(), [](const WorkloadResults& workload) {
           return std::any_of(workload.entries.begin(), workload.entries.end(),
                              [](const Entry& entry) { return entry.failed(); });
         });
}

std::vector<std::string> Results::warnings() const {
  std::size_t rounds = 0;
  int contended = 0;
  int throttled = 0;
  for (const WorkloadResults& workload : workloads) {
    for (const Entry& entry : workload.entries) {
      for (const Json& row : entry.rows) {
        rounds += row.contains("rounds") ? row["rounds"].size() : 0;
        contended += row.value("contended_rounds", 0);
        throttled += row.value("throttled_rounds", 0);
      }
    }
  }
  std::vector<std::string> texts;
  if (contended != 0) {
    texts.push_back(
        fmt::format("other work was running on the card in {} of {} rounds", contended, rounds));
  }
  if (throttled != 0) {
    texts.push_back(
        fmt::format("the SM clock was throttled in {} of {} rounds", throttled, rounds));
  }
  return texts;
}

double microseconds_per(const std::string& unit) {
  static const std::map<std::string, double> units = {
      {"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s", 1e6}};
  return units.at(unit);
}

}  // namespace warpgauge::detail
