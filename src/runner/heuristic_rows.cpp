#include "runner/heuristic_rows.hpp"

#include <algorithm>
#include <map>

#include "sweep/heuristic.hpp"

namespace warpgauge::detail {
namespace {

KernelFacts kernel_of(const Entry& entry) {
  return entry.rows.empty() ? KernelFacts{} : entry.rows.front().kernel.value_or(KernelFacts{});
}

}  // namespace

void place_heuristic(WorkloadResults& workload,
                     const std::function<bool(const std::string&)>& may_extend) {
  auto& entries = workload.entries;
  std::map<std::string, std::pair<Entry, std::size_t>> picks;
  for (const Entry& entry : entries) {
    const std::size_t threads = kernel_of(entry).heuristic_block;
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
      if (volume(kernel_of(*entry).block) < threads) position = entry + 1;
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
  Row row = entry.rows.back();
  row.status = Status::skipped;
  row.message = "does not work at the heuristic's block: " + row.message;
  row.verification = Verification::none;
  entry.rows.assign(1, row);
}

}  // namespace warpgauge::detail
