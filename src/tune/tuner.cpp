#include "tune/tuner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "common/statistics.hpp"
#include "runner/child.hpp"
#include "tune/search.hpp"

namespace warpgauge::detail {
namespace {

// One process's time is good to about 1% or 0.1 µs, so these margins drop no winner.
double hopeless_above(double best_us) {
  return 1.1 * best_us + 0.5;
}
double loser_above(double best_us) {
  return 1.03 * best_us + 0.2;
}
// A plateau wider than this holds many equally good choices.
constexpr std::size_t kMaxFinalists = 10;

std::optional<double> time_of(const Entry& entry) {
  const std::vector<double> times = entry.times_us();
  return times.empty() ? std::nullopt : std::optional(typical(times).value);
}

/// The tuning axes, with their values numbered as the search wants them.
class Lattice {
 public:
  explicit Lattice(const std::vector<AxisTable>& tables) {
    std::copy_if(tables.begin(), tables.end(), back_inserter(tables_), [](const AxisTable& table) {
      return !table.axes.empty() && table.axes.front().role == Role::tuning;
    });
  }

  [[nodiscard]] std::vector<std::size_t> sizes() const {
    std::vector<std::size_t> sizes;
    sizes.reserve(tables_.size());
    for (const AxisTable& table : tables_) sizes.push_back(table.rows.size());
    return sizes;
  }

  [[nodiscard]] Parameters at(const Point& point) const {
    Parameters tuning;
    for (std::size_t i = 0; i < point.size(); ++i)
      tuning.set(tables_[i].axes[0].name, tables_[i].rows[point[i]][0]);
    return tuning;
  }

  /// Empty for a configuration that --axis has left out.
  [[nodiscard]] Point point_of(const Parameters& tuning) const {
    Point point;
    for (const AxisTable& table : tables_) {
      const Value* value = tuning.find(table.axes[0].name);
      if (value == nullptr) return {};
      const auto found = std::find(table.rows.begin(), table.rows.end(), Values{*value});
      if (found == table.rows.end()) return {};
      point.push_back(found - table.rows.begin());
    }
    return point;
  }

 private:
  std::vector<AxisTable> tables_;
};

}  // namespace

Tuner::Tuner(const KernelSpec& spec, const TuneOptions& options, const cudaDeviceProp& device,
             WorkerRelay& workers, Entry blank, std::vector<Entry>& entries)
    : spec_(spec),
      options_(options),
      device_(device),
      attributes_(device_attributes(device)),
      workers_(workers),
      blank_(std::move(blank)),
      entries_(entries) {}

bool Tuner::allowed(const Parameters& tuning) const {
  return detail::allowed(spec_, tuning, attributes_);
}

std::optional<double> Tuner::best_us() const {
  std::optional<double> best;
  for (const Entry& entry : entries_) {
    if (const auto time = time_of(entry)) best = std::min(*time, best.value_or(*time));
  }
  return best;
}

void Tuner::screen(const std::vector<Parameters>& batch, std::size_t total, CompilePool& pool) {
  for (const Parameters& tuning : batch) pool.add(tuning);
  std::optional<double> best = best_us();
  for (const Parameters& tuning : batch) {
    Entry& entry = entries_.emplace_back(blank_);
    entry.configuration.tuning = tuning;
    workers_.progress().show(
        fmt::format("[{}/{}] {}", entries_.size(), total, entry.configuration.base_name()),
        entries_.size() == 1);
    if (const std::string refusal = pool.wait(tuning); !refusal.empty()) {
      entry.rows.push_back(unmeasured_row(Status::skipped, refusal, process_id()));
      continue;
    }
    RunSettings settings = options_.harness.settings_for(entry.configuration);
    if (best) settings.limits.hopeless_us = hopeless_above(*best);
    workers_.measure(entry, settings);
    if (const auto time = time_of(entry)) best = std::min(*time, best.value_or(*time));
  }
}

void Tuner::screen_all(const std::vector<Configuration>& configurations) {
  std::set<std::string> done;
  for (const Entry& entry : entries_) done.insert(path_of(entry.configuration.tuning));
  std::vector<Parameters> batch;
  for (const Configuration& each : configurations) {
    if (done.count(path_of(each.tuning)) == 0 && allowed(each.tuning)) batch.push_back(each.tuning);
  }
  const Parameters defaults = default_configuration(spec_);
  std::stable_partition(batch.begin(), batch.end(),
                        [&](const Parameters& p) { return p.includes(defaults); });
  CompilePool pool(spec_, device_, options_.jobs);
  screen(batch, entries_.size() + batch.size(), pool);
}

void Tuner::screen_by_search() {
  const Lattice lattice(overridden(blank_.configuration.definition->tables, options_.harness.axes));
  Search search({lattice.sizes(), [&](const Point& point) { return allowed(lattice.at(point)); },
                 lattice.point_of(default_configuration(spec_))},
                options_.seed);
  CompilePool pool(spec_, device_, options_.jobs);
  for (std::size_t told = 0;;) {
    for (; told < entries_.size(); ++told) {
      const Point point = lattice.point_of(entries_[told].configuration.tuning);
      if (point.size() == spec_.tunables.size()) search.tell(point, time_of(entries_[told]));
    }
    if (told >= options_.budget) return;
    std::vector<Parameters> batch;
    for (const Point& point : search.ask(std::min(kSearchBatch, options_.budget - told)))
      batch.push_back(lattice.at(point));
    if (batch.empty()) return;
    screen(batch, options_.budget, pool);
  }
}

void Tuner::drop_losers() {
  std::vector<double> times;
  for (const Entry& entry : entries_) {
    if (const auto time = time_of(entry)) times.push_back(*time);
  }
  if (times.empty()) return;
  std::sort(times.begin(), times.end());
  const double limit =
      std::min(loser_above(times.front()), times[std::min(kMaxFinalists, times.size()) - 1]);
  for (Entry& entry : entries_) entry.dropped = time_of(entry).value_or(0) > limit;
}

void Tuner::confirm() {
  // A pass may lift a finalist's time above a dropped one's, or fail it, so losers can come back.
  const auto wanted = static_cast<std::size_t>(options_.harness.processes);
  for (bool measured = true; measured;) {
    drop_losers();
    workers_.next_process();
    measured = false;
    for (Entry& entry : entries_) {
      if (entry.dropped || entry.closed() || entry.rows.size() >= wanted) continue;
      workers_.progress().show(fmt::format("[finalists, process {}/{}] {}", entry.rows.size() + 1,
                                           wanted, entry.configuration.base_name()),
                               !std::exchange(measured, true));
      workers_.measure(entry, options_.harness.settings_for(entry.configuration));
    }
  }
}

}  // namespace warpgauge::detail
