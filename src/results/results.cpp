#include "results/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/statistics.hpp"

namespace warpgauge::detail {

bool Entry::closed() const {
  return !rows.empty() && rows.back().status != Status::measured;
}

bool Entry::failed() const {
  return !rows.empty() && rows.back().status == Status::failed;
}

std::vector<double> Entry::times_us() const {
  return values([](const Row& row) { return row.timing.net_us; });
}

double Entry::time_us() const {
  return typical(times_us()).value;
}

std::vector<double> Entry::rates(double Rates::* rate) const {
  std::vector<double> found = values([&](const Row& row) { return row.rates.*rate; });
  found.erase(std::remove(found.begin(), found.end(), 0), found.end());
  return found;
}

std::optional<Ranking> WorkloadResults::ranking() const {
  std::vector<Contender> contenders;
  contenders.reserve(entries.size());
  for (const Entry& entry : entries)
    contenders.push_back({entry.times_us(), entry.heuristic, entry.dropped});
  return rank(contenders);
}

bool Results::any_failed() const {
  return std::any_of(plain_rows.begin(), plain_rows.end(),
                     [](const Json& row) { return row.value("error_occurred", false); }) ||
         std::any_of(workloads.begin(), workloads.end(), [](const WorkloadResults& workload) {
           return std::any_of(workload.entries.begin(), workload.entries.end(),
                              [](const Entry& entry) { return entry.failed(); });
         });
}

std::vector<std::string> Results::warnings() const {
  std::size_t rounds = 0;
  int contended = 0;
  int throttled = 0;
  std::vector<const Entry*> fallbacks;
  for (const WorkloadResults& workload : workloads) {
    for (const Entry& entry : workload.entries) {
      if (!entry.rows.empty() && !entry.closed() && !entry.rows.back().timer_fallback.empty()) {
        fallbacks.push_back(&entry);
      }
      for (const Row& row : entry.rows) {
        rounds += row.timing.rounds.size();
        contended += row.timing.contended_rounds;
        throttled += row.timing.throttled_rounds;
      }
    }
  }
  std::vector<std::string> texts;
  if (!fallbacks.empty()) {
    const Entry& first = *fallbacks.front();
    texts.push_back(fmt::format("CUDA events timed {} of the configurations; for {}, {}",
                                fallbacks.size(), first.configuration.base_name(),
                                first.rows.back().timer_fallback));
  }
  if (!trace_failure.empty()) texts.push_back("not every kernel was recorded: " + trace_failure);
  if (contended != 0) {
    texts.push_back(
        fmt::format("other work was running on the card in {} of {} volleys", contended, rounds));
  }
  if (throttled != 0) {
    texts.push_back(fmt::format("the SM clock was throttled in {} of {} volleys{}", throttled,
                                rounds,
                                context.value("sustained_seconds", 0.0) > 0
                                    ? ""
                                    : "; --sustained 1 shows the time under a lasting load"));
  }
  return texts;
}

double microseconds_per(const std::string& unit) {
  static const std::map<std::string, double> units = {
      {"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s", 1e6}};
  return units.at(unit);
}

}  // namespace warpgauge::detail
