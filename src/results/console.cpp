#include "results/console.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <warpgauge/platform.hpp>

#include "common/statistics.hpp"
#include "results/text_table.hpp"

namespace warpgauge::detail {
namespace {

std::string settings_text(const Parameters& parameters) {
  std::vector<std::string> words;
  for (const Setting& setting : parameters)
    words.push_back(setting.axis + "=" + setting.value.text());
  return fmt::format("{}", fmt::join(words, " "));
}

std::string scaled(const std::vector<double>& values, double scale, const char* suffix = "") {
  return values.empty() ? "" : fmt::format("{:.0f}{}", mean(values) * scale, suffix);
}

// A compiler's log would bury the table; the result file has the rest.
std::string first_lines(const std::string& text) {
  return text.substr(0, text.find('\n', text.find('\n') + 1));
}

template <typename F>
bool any_timing(const Entry& entry, F has) {
  return std::any_of(entry.rows.begin(), entry.rows.end(), [&](const Row& row) {
    return row.status == Status::measured && has(row.timing);
  });
}

bool below_resolution(const Entry& entry) {
  return any_timing(entry, std::mem_fn(&Timing::below_resolution));
}

class WorkloadReport {
 public:
  WorkloadReport(const Results& results, const WorkloadResults& workload, std::string unit)
      : results_(results),
        workload_(workload),
        ranking_(workload.ranking()),
        unit_(std::move(unit)) {}

  [[nodiscard]] std::string text() const {
    const Configuration& first = workload_.first();
    std::string text = fmt::format(
        "\n{} {}{}({} cache)\n", first.definition->name, settings_text(first.workload),
        first.workload.size() == 0 ? "" : " ", to_string(workload_.entries.front().cache));
    text += table();
    for (const std::string& line : conclusions()) text += "  " + line + "\n";
    return text;
  }

 private:
  [[nodiscard]] std::string number(double microseconds) const {
    const double unit_us = microseconds_per(unit_);
    const int decimals = std::max(0, 2 + static_cast<int>(std::lround(std::log10(unit_us))));
    return fmt::format("{:.{}f}", microseconds / unit_us, decimals);
  }

  [[nodiscard]] std::string time_of(const Entry& entry) const {
    return fmt::format("{} {}", number(entry.time_us()), unit_);
  }

  [[nodiscard]] std::string label_of(std::size_t index) const {
    return settings_text(workload_.entries[index].configuration.tuning);
  }

  // Between processes where there are several, since that is what a comparison will meet.
  [[nodiscard]] std::string time_cell(const Entry& entry) const {
    const std::vector<double> times = entry.times_us();
    if (times.empty()) return entry.failed() ? "FAILED" : "skipped";
    const double spread =
        times.size() > 1 ? standard_deviation(times)
                         : mean(entry.values([](const Row& row) { return row.timing.spread_us; }));
    return fmt::format("{} ± {}", number(typical(times).value), number(spread));
  }

  // A buffer that is read and written is declared twice, so twice the size of L2 may stay there.
  [[nodiscard]] std::string share_cell(const Entry& entry) const {
    const std::vector<double> rates = entry.rates(&Rates::bytes_per_second);
    const double l2_bytes = results_.context.value(Json::json_pointer("/gpu/l2_bytes"), 0.0);
    if (!rates.empty() && 1e-6 * mean(rates) * entry.time_us() <= 2 * l2_bytes) return "maybe L2";
    return scaled(entry.rates(&Rates::share_of_peak), 100, "%");
  }

  [[nodiscard]] std::string loop_note(const Entry& entry) const {
    const auto loops = entry.values([](const Row& row) { return row.timing.loop_us.value_or(0); });
    if (loops.empty() || median(loops) == 0) return "";
    return fmt::format("host-bound: {} {} in a loop", number(median(loops)), unit_);
  }

  [[nodiscard]] std::string notes_of(std::size_t index) const {
    const Entry& entry = workload_.entries[index];
    std::vector<std::string> notes;
    if (ranking_ && ranking_->best != ranking_->worst) {
      const auto& plateau = ranking_->plateau;
      if (index == ranking_->best)
        notes.emplace_back("best");
      else if (std::count(plateau.begin(), plateau.end(), index) != 0)
        notes.emplace_back("plateau");
      if (index == ranking_->worst) notes.emplace_back("worst");
    }
    if (entry.heuristic) notes.emplace_back("heuristic");
    if (entry.configuration.shipped_on(results_.gpu_name())) notes.emplace_back("shipped");
    for (const std::string& mark : entry.configuration.marks()) notes.push_back(mark);
    if (any_timing(entry, std::not_fn(&Timing::held))) notes.emplace_back("unheld");
    if (const std::string loop = loop_note(entry); !loop.empty()) notes.push_back(loop);
    if (below_resolution(entry)) notes.emplace_back("below resolution");
    if (any_timing(entry, std::mem_fn(&Timing::throttled_rounds))) notes.emplace_back("throttled");
    if (any_timing(entry, std::mem_fn(&Timing::contended_rounds))) notes.emplace_back("contended");
    return fmt::format("{}", fmt::join(notes, ", "));
  }

  [[nodiscard]] std::string table() const {
    std::vector<std::vector<std::string>> rows(1);
    for (const Setting& setting : workload_.first().tuning) rows[0].push_back(setting.axis);
    rows[0].insert(rows[0].end(), {"blocks", fmt::format("time ({})", unit_), "declared GB/s",
                                   "of DRAM peak", "GFLOP/s", "occupancy", ""});
    for (std::size_t i = 0; i < workload_.entries.size(); ++i) {
      const Entry& entry = workload_.entries[i];
      if (entry.rows.empty() || (entry.dropped && entry.configuration.marks().empty())) continue;
      auto& cells = rows.emplace_back();
      for (const Setting& setting : entry.configuration.tuning)
        cells.push_back(setting.value.text());
      const auto& kernel = entry.rows.front().kernel;
      cells.insert(
          cells.end(),
          {kernel ? std::to_string(volume(kernel->grid)) : "", time_cell(entry),
           scaled(entry.rates(&Rates::bytes_per_second), 1e-9), share_cell(entry),
           scaled(entry.rates(&Rates::flops_per_second), 1e-9),
           kernel && !entry.times_us().empty() ? scaled({kernel->occupancy}, 100, "%") : "",
           notes_of(i)});
    }
    return text_table(rows);
  }

  [[nodiscard]] std::vector<std::string> conclusions() const {
    std::vector<std::string> lines;
    const bool resolved = ranking_ && !below_resolution(workload_.entries[ranking_->best]);
    if (ranking_ && !resolved) lines.emplace_back("the best time is below the timer's resolution");
    if (resolved && ranking_->best != ranking_->worst) {
      const auto& entries = workload_.entries;
      lines.push_back(fmt::format("best {} ({}), worst {} ({}): speed-up {:.2f}x",
                                  label_of(ranking_->best), time_of(entries[ranking_->best]),
                                  label_of(ranking_->worst), time_of(entries[ranking_->worst]),
                                  ranking_->speedup));
      if (ranking_->heuristic) {
        lines.push_back(fmt::format("the occupancy heuristic's {} costs {:.1f}%",
                                    label_of(*ranking_->heuristic),
                                    100 * ranking_->heuristic_cost));
      }
    }
    if (resolved) add_references(lines);
    add_findings(lines);
    return lines;
  }

  void add_references(std::vector<std::string>& lines) const {
    const Configuration& own = workload_.first();
    const double best = workload_.entries[ranking_->best].time_us();
    for (const WorkloadResults& other : results_.workloads) {
      const Configuration& theirs = other.first();
      const auto& names = theirs.definition->reference_for;
      if (std::count(names.begin(), names.end(), own.definition->name) == 0 ||
          !own.workload.includes(theirs.workload) || !theirs.workload.includes(own.workload)) {
        continue;
      }
      if (const auto ranking = other.ranking()) {
        const Entry& entry = other.entries[ranking->best];
        lines.push_back(fmt::format("{} takes {}: the best has {:.3f}x its throughput",
                                    theirs.definition->name, time_of(entry),
                                    entry.time_us() / best));
      }
    }
  }

  void add_findings(std::vector<std::string>& lines) const {
    int passed = 0;
    int wrong = 0;
    std::set<std::string> warnings;
    for (std::size_t i = 0; i < workload_.entries.size(); ++i) {
      if (workload_.entries[i].rows.empty()) continue;
      const Row& last = workload_.entries[i].rows.back();
      passed += last.verification == Verification::passed ? 1 : 0;
      wrong += last.verification == Verification::failed ? 1 : 0;
      const std::string where = label_of(i).empty() ? "" : " " + label_of(i);
      if (last.status == Status::failed)
        lines.push_back(fmt::format("FAILED{}: {}", where, last.message));
      if (last.status == Status::skipped)
        lines.push_back(fmt::format("skipped{}: {}", where, first_lines(last.message)));
      warnings.insert(last.warnings.begin(), last.warnings.end());
    }
    for (const std::string& warning : warnings) lines.push_back("warning: " + warning);
    if (wrong != 0) {
      lines.push_back(fmt::format("verification FAILED for {} of {}", wrong, passed + wrong));
    } else if (passed != 0) {
      lines.push_back(fmt::format("verification passed for {0} of {0}", passed));
    } else if (ranking_) {
      lines.emplace_back("not verified: the benchmark has no expect()");
    }
  }

  const Results& results_;
  const WorkloadResults& workload_;
  std::optional<Ranking> ranking_;
  std::string unit_;
};

}  // namespace

std::string console_report(const Results& results, const std::string& time_unit) {
  if (results.workloads.empty()) return {};
  const Json& context = results.context;
  std::string text = fmt::format(
      "{} (device {}), driver {}, {} {}; processes: {}\n", results.gpu_name(),
      context.value("gpu_index", 0), context.value("driver_version", ""), gpu::kPlatform,
      context.value("toolkit_version", ""), context.value("processes", 0));
  for (const WorkloadResults& workload : results.workloads) {
    if (std::any_of(workload.entries.begin(), workload.entries.end(),
                    [](const Entry& entry) { return !entry.rows.empty(); })) {
      text += WorkloadReport(results, workload, time_unit).text();
    }
  }
  for (const std::string& warning : results.warnings()) text += "\nwarning: " + warning + "\n";
  if (!results.completed) text += "\nwarning: the run is incomplete\n";
  return text;
}

std::string plain_report(const Results& results) {
  if (results.plain_rows.empty()) return {};
  std::vector<std::vector<std::string>> rows = {{"benchmark", "time", "iterations", ""}};
  for (const Json& row : results.plain_rows) {
    const bool fraction = row.value("aggregate_unit", "") == "percentage";
    rows.push_back({row.value("name", ""),
                    json_text(row.value("real_time", Json(0))) +
                        (fraction ? "" : " " + row.value("time_unit", "")),
                    json_text(row.value("iterations", Json(0))), row.value("error_message", "")});
  }
  return "\n" + text_table(rows);
}

}  // namespace warpgauge::detail
