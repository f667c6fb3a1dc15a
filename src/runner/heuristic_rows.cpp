#include "runner/heuristic_rows.hpp"

#include <algorithm>
#include <map>

#include "sweep/heuristic.hpp"

namespace warpgauge::detail {
namespace {

std::size_t threads_of(const Entry& entry) {
  if (entry.rows.empty()) return 0;
  const auto block = entry.rows.front().value("block", std::vector<std::size_t>{0, 0, 0});
  return block[0] * block[1] * block[2];
}

}  // namespace

void place_heuristic(WorkloadResults& workload,
                     const std::function<bool(const std::string&)>& may_extend) {
  auto& entries = workload.entries;
  std::map<std::string, std::pair<Entry, std::size_t>> picks;
  for (const Entry& entry : entries) {
    const std::size_t threads =
        entry.rows.empty() ? 0 : entry.rows.front().value("heuristic_block", 0U);
    if (const auto picked = with_threads(entry.configuration, threads)) {
      picks.try_emplace(curve_of(*picked), Entry{*picked, entry.cache, true, true}, threads);
    }
  }

  for (const auto& [curve, pick] : picks) {
    const auto& [added, threads] = pick;
    auto position = entries.end();
    bool listed = false;
    for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
      if (curve_of(entry->configuration) != curve) continue;
      if (position == entries.end()) position = entry;
      if (threads_of(*entry) < threads) position = entry + 1;
      if (entry->configuration.tuning.includes(added.configuration.tuning)) {
        entry->heuristic = listed = true;
      }
    }
    if (!listed && may_extend(curve) && can_add(added.configuration))
      entries.insert(position, added);
  }
}

void excuse_heuristic_failure(Entry& entry) {
  if (!entry.heuristic_only || !entry.failed()) return;
  Json row = entry.rows.back();
  row["skipped"] = true;
  row["skip_message"] = "does not work at the heuristic's block: " + row.value("error_message", "");
  row["verification"] = "none";
  row.erase("error_occurred");
  row.erase("error_message");
  entry.rows.assign(1, row);
}

}  // namespace warpgauge::detail
