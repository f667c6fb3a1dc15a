#include "runner/worker_relay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "measure/stray_work.hpp"
#include "runner/heuristic_rows.hpp"
#include "runner/interrupt.hpp"
#include "runner/resident.hpp"

namespace warpgauge::detail {
namespace {

/// Run names. A gate asks one supervisor for a run in each round.
std::set<std::string>& right_in_this_gate() {
  static std::set<std::string> names;
  return names;
}

bool is_whole_trace(const Row& row) {
  const auto lacks_code = [](const Operation& each) {
    return each.kind == Operation::Kind::launch && each.kernel.fingerprint.empty();
  };
  return row.operations && std::none_of(row.operations->begin(), row.operations->end(), lacks_code);
}

}  // namespace

WorkerRelay::WorkerRelay(int device, const Options& options, const BackendFactory& make_backend,
                         Results& results, Publisher& publisher)
    : device_(device),
      options_(options),
      make_backend_(make_backend),
      results_(results),
      publisher_(publisher),
      worker_(make_worker()) {}

std::unique_ptr<Worker> WorkerRelay::make_worker() const {
  return options_.in_process ? make_local_worker(device_, make_backend_())
                             : make_remote_worker(device_, options_.timeout_seconds);
}

void WorkerRelay::open() {
  if (open_ && !spent_ && worker_->usable()) return;
  if (open_ && options_.in_process) {
    throw std::runtime_error(
        "the fault left the GPU unusable; without --in-process the sweep would go on");
  }
  const Stopwatch stopwatch;
  if (open_) worker_ = make_worker();  // waits for the old one to end
  results_.context.update(worker_->start([&] {
    if (!std::exchange(told_of_turns_, true)) {
      progress_.note(
          fmt::format("another warpgauge run is using device {}: taking turns", device_));
    }
  }));
  results_.context["gpu_index"] = device_;
  results_.phase_seconds["starting"] += stopwatch.seconds();
  if (!options_.in_process && (++opened_ < options_.processes || serves_gate()))
    start_spare_worker(device_);
  open_ = true;
  spent_ = false;
  has_timed_ = false;
}

Row WorkerRelay::measure_once(const Configuration& configuration, const RunSettings& settings) {
  throw_if_interrupted();
  open();
  Row row = worker_->measure(configuration, settings);
  for (const auto& [phase, seconds] : row.phase_seconds) results_.phase_seconds[phase] += seconds;
  if (!row.needs_fresh_process) return row;
  next_process();
  return measure_once(configuration, settings);
}

void WorkerRelay::measure(Entry& entry, RunSettings settings) {
  // The timers read a little differently, so all the rows of an entry have the same one.
  std::vector<Row>& rows = entry.rows;
  const std::string fallback = rows.empty() ? "" : rows.back().timer_fallback;
  if (!fallback.empty()) settings.timer = Timer::events;
  const std::string name = entry.configuration.run_name();
  settings.known_right = !rows.empty() || right_in_this_gate().count(name) != 0;
  if (settings.known_right) settings.other_inputs = OtherInputs::never;
  bool tried = false;
  const auto try_once = [&](const RunSettings& own, bool afresh) -> std::optional<Row> {
    if (std::exchange(tried, true) && options_.in_process && !worker_->usable()) return {};
    if (afresh && !options_.in_process) next_process();
    return measure_once(entry.configuration, own);
  };
  Row row = doubts_.settle(entry.configuration, settings, try_once);
  has_timed_ = true;
  if (serves_gate() && row.status == Status::measured) right_in_this_gate().insert(name);
  if (!fallback.empty()) row.timer_fallback = fallback;
  if (fallback.empty() && !row.timer_fallback.empty()) rows.clear();
  entry.operations = std::exchange(row.operations, std::nullopt);
  add_row(entry, std::move(row));
}

void WorkerRelay::add_row(Entry& entry, Row row) {
  entry.rows.push_back(std::move(row));
  excuse_heuristic_failure(entry);
  if (entry.failed()) {
    progress_.note(
        fmt::format("FAILED {}: {}", entry.configuration.base_name(), entry.rows.back().message));
  }
  publisher_.checkpoint(results_);
}

bool WorkerRelay::is_timed_by_trace(const Row& row) const {
  return options_.can_trace && !row.timing.held && options_.settings.sustained_seconds == 0;
}

void WorkerRelay::trace(Entry& entry, bool examines) {
  Row& timed = entry.rows.back();
  RunSettings settings;
  settings.cache = entry.cache;
  settings.limits = options_.settings.limits;
  settings.plain_buffers = options_.settings.plain_buffers;
  settings.other_inputs = OtherInputs::never;
  settings.trace = true;
  settings.find_stray_work = examines && timed.may_stray;
  settings.time_by_trace = is_timed_by_trace(timed);
  const bool records = examines && options_.record_kernels;
  Row row = measure_once(entry.configuration, settings);
  if (records && has_timed_ && !is_whole_trace(row)) {
    // A new process sees every kernel being loaded.
    next_process();
    row = measure_once(entry.configuration, settings);
  }
  if (row.status == Status::measured) timed.costs = row.costs;
  if (row.status == Status::measured && settings.time_by_trace) {
    row.timing.loop_us = timed.timing.net_us;
    timed.timing = row.timing;
    timed.rates = row.rates;
  }
  if (row.stray_us != 0) {
    entry.rows.clear();  // Their times lack that work.
    add_row(entry,
            unmeasured_row(Status::failed, describe_stray_work(row.stray_us), row.process_id));
  } else if (records) {
    entry.operations = std::move(row.operations);
    if (row.status != Status::measured) results_.trace_failure = row.message;
  }
}

}  // namespace warpgauge::detail
