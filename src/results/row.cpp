#include "results/row.hpp"

#include <cmath>

namespace warpgauge::detail {

// NOLINTBEGIN: the macro's arrays
NLOHMANN_JSON_SERIALIZE_ENUM(Verification, {{Verification::none, "none"},
                                            {Verification::passed, "passed"},
                                            {Verification::failed, "failed"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Timer, {{Timer::events, "events"},
                                     {Timer::graph, "graph"},
                                     {Timer::trace, "trace"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Operation::Kind,
                             {{Operation::Kind::launch, "launch"},
                              {Operation::Kind::copy, "copy"},
                              {Operation::Kind::fill, "fill"},
                              {Operation::Kind::synchronisation, "synchronisation"},
                              {Operation::Kind::allocation, "allocation"}})
// NOLINTEND

namespace {

/// Writes members to JSON or reads them from it, so that one list of fields serves both ways.
class Fields {
 public:
  Fields(Json& json, bool writing) : json_(json), writing_(writing) {}

  template <typename T>
  void always(const char* name, T& member) {
    if (writing_) json_[name] = member;
    if (!writing_ && json_.contains(name)) json_[name].get_to(member);
  }
  template <typename T>
  void unless_empty(const char* name, T& member) {
    if (!writing_ || member != T{}) always(name, member);
  }
  /// Digits beyond `decimals` are noise, and would double the file.
  void rounded(const char* name, double& member, int decimals) {
    const double scale = std::pow(10, decimals);
    member = std::round(member * scale) / scale;
    always(name, member);
  }
  void word(const char* name, bool& member, const char* yes, const char* no) {
    std::string text = member ? yes : no;
    always(name, text);
    member = text == yes;
  }
  /// Whether the part is there. When reading, it is if the field `sign` is.
  template <typename T>
  bool has(const char* sign, std::optional<T>& part) {
    if (!writing_ && json_.contains(sign)) part.emplace();
    return part.has_value();
  }
  Fields part(const char* name) { return {json_[name], writing_}; }
  template <typename T, typename F>
  void each(const char* name, std::vector<T>& members, F list) {
    if (!writing_) members.resize(json_[name].size());
    if (writing_) json_[name] = Json::array();
    for (std::size_t i = 0; i < members.size(); ++i) list({json_[name][i], writing_}, members[i]);
  }

 private:
  Json& json_;
  bool writing_;
};

void list_round(Fields fields, RoundSummary& round) {
  fields.always("samples", round.samples);
  fields.rounded("net_us", round.net_us, 3);
  fields.always("sm_clock_mhz", round.sm_clock_mhz);
  fields.always("throttled", round.throttled);
  fields.always("contended", round.contended);
}

void list_timing(Fields fields, Timing& timing) {
  fields.always("iterations", timing.samples);
  fields.rounded("real_time", timing.net_us, 4);
  fields.rounded("cpu_time", timing.queue_us, 3);
  fields.word("timing", timing.held, "held", "unheld");
  fields.always("timer", timing.timer);
  fields.rounded("tick_us", timing.tick_us, 3);
  fields.always("placements", timing.placements);
  fields.rounded("mean_us", timing.mean_us, 4);
  if (fields.has("burst_us", timing.burst_us)) fields.rounded("burst_us", *timing.burst_us, 4);
  if (fields.has("host_us", timing.host_us)) fields.rounded("host_us", *timing.host_us, 3);
  if (fields.has("host_control_us", timing.host_control_us))
    fields.rounded("host_control_us", *timing.host_control_us, 3);
  if (fields.has("loop_us", timing.loop_us)) fields.rounded("loop_us", *timing.loop_us, 3);
  fields.unless_empty("energy_j", timing.energy_j);
  fields.rounded("gross_us", timing.gross_us, 4);
  fields.rounded("control_us", timing.control_us, 4);
  fields.rounded("spread_us", timing.spread_us, 4);
  fields.always("below_resolution", timing.below_resolution);
  fields.always("sm_clock_mhz", timing.sm_clock_mhz);
  fields.always("throttled_rounds", timing.throttled_rounds);
  fields.always("contended_rounds", timing.contended_rounds);
  fields.each("rounds", timing.rounds, list_round);
}

void list_costs(Fields fields, Costs& costs, bool memory_alone) {
  fields.always("peak_memory_bytes", costs.peak_memory_bytes);
  fields.always("leaked_bytes", costs.leaked_bytes);
  if (memory_alone) return;
  fields.always("synchronisations", costs.synchronisations);
  fields.always("host_copies", costs.host_copies);
  fields.always("allocations", costs.allocations);
  fields.always("compilations", costs.compilations);
}

void list_digest(Fields fields, Digest& digest) {
  fields.always("name", digest.name);
  fields.always("type", digest.type);
  fields.always("count", digest.count);
  fields.always("values_hash", digest.values_hash);
  fields.always("not_finite", digest.not_finite);
  fields.always("mean", digest.mean);
  fields.always("root_mean_square", digest.root_mean_square);
  fields.always("sketch", digest.sketch);
  fields.always("last_values", digest.last_values);
}

void list_kernel(Fields fields, KernelFacts& kernel) {
  fields.always("grid", kernel.grid);
  fields.always("block", kernel.block);
  fields.always("registers", kernel.registers);
  fields.always("static_shared_bytes", kernel.static_shared_bytes);
  fields.always("dynamic_shared_bytes", kernel.dynamic_shared_bytes);
  fields.always("local_bytes", kernel.local_bytes);
  fields.rounded("occupancy", kernel.occupancy, 4);
  fields.unless_empty("occupancy_limit", kernel.occupancy_limit);
  fields.always("heuristic_block", kernel.heuristic_block);
}

void list_runtime_kernel(Fields fields, RuntimeKernelFacts& kernel) {
  fields.always("tuning_key", kernel.tuning_key);
  fields.always("problem_size", kernel.problem_size);
  fields.always("tunables", kernel.tunables);
  fields.always("source_hash", kernel.source_hash);
  fields.unless_empty("headers_hash", kernel.headers_hash);
}

void list_code(Fields fields, KernelCode& code) {
  fields.always("name", code.name);
  fields.always("symbol", code.symbol);
  fields.always("registers", code.registers);
  fields.always("static_shared_bytes", code.static_shared_bytes);
  fields.always("local_bytes", code.local_bytes);
  fields.unless_empty("fingerprint", code.fingerprint);
}

void list_operation(Fields fields, Operation& operation) {
  fields.always("kind", operation.kind);
  fields.always("count", operation.count);
  fields.rounded("time_us", operation.time_us, 3);
  fields.unless_empty("bytes", operation.bytes);
  if (operation.kind != Operation::Kind::launch) return;
  list_code(fields.part("kernel"), operation.kernel);
  fields.always("grid", operation.grid);
  fields.always("block", operation.block);
  fields.unless_empty("cluster", operation.cluster);
  fields.always("dynamic_shared_bytes", operation.dynamic_shared_bytes);
  fields.rounded("occupancy", operation.occupancy, 4);
  fields.always("occupancy_limit", operation.occupancy_limit);
}

void list_row(Fields fields, Row& row) {
  bool failed = row.status == Status::failed;
  bool skipped = row.status == Status::skipped;
  fields.unless_empty("error_occurred", failed);
  fields.unless_empty("skipped", skipped);
  if (failed || skipped) {
    row.status = failed ? Status::failed : Status::skipped;
    fields.always(failed ? "error_message" : "skip_message", row.message);
    fields.unless_empty("timed_out", row.timed_out);
  } else {
    list_timing(fields, row.timing);
    fields.unless_empty("timer_fallback", row.timer_fallback);
    fields.unless_empty("bytes_per_second", row.rates.bytes_per_second);
    fields.unless_empty("share_of_peak", row.rates.share_of_peak);
    fields.unless_empty("flops_per_second", row.rates.flops_per_second);
    fields.unless_empty("items_per_second", row.rates.items_per_second);
    fields.always("device_memory_bytes", row.device_memory_bytes);
    if (fields.has("leaked_bytes", row.costs)) list_costs(fields, *row.costs, row.untraced_costs);
    fields.unless_empty("inputs_hash", row.inputs_hash);
    if (!row.inputs_hash.empty()) fields.each("outputs", row.outputs, list_digest);
  }
  fields.always("verification", row.verification);
  if (fields.has("grid", row.kernel)) list_kernel(fields, *row.kernel);
  if (fields.has("tuning_key", row.runtime_kernel))
    list_runtime_kernel(fields, *row.runtime_kernel);
  fields.unless_empty("counters", row.counters);
  fields.unless_empty("warnings", row.warnings);
  fields.rounded("wall_seconds", row.wall_seconds, 3);
  fields.always("process_id", row.process_id);
}

void list_for_supervisor(Fields fields, Row& row) {
  fields.unless_empty("needs_fresh_process", row.needs_fresh_process);
  fields.unless_empty("doubt", row.doubt);
  fields.unless_empty("may_stray", row.may_stray);
  fields.unless_empty("stray_us", row.stray_us);
  fields.unless_empty("phase_seconds", row.phase_seconds);
  if (fields.has("operations", row.operations))
    fields.each("operations", *row.operations, list_operation);
}

}  // namespace

Row make_row(Outcome outcome, std::string process_id, double peak_bytes_per_second) {
  Row row{std::move(outcome), std::move(process_id)};
  for (const auto& [phase, seconds] : row.phase_seconds) row.wall_seconds += seconds;
  if (row.status != Status::measured || row.timing.below_resolution) return row;
  const auto rate = [&](double amount) {
    return amount > 0 ? std::round(amount / (row.timing.net_us * 1e-6)) : 0;
  };
  const double bytes = rate(row.amounts.bytes);
  const double share = peak_bytes_per_second > 0 ? bytes / peak_bytes_per_second : 0;
  row.rates = {bytes, std::round(share * 1e4) / 1e4, rate(row.amounts.flops),
               rate(row.amounts.items)};
  return row;
}

Row unmeasured_row(Status status, std::string message, std::string process_id) {
  Row row;
  row.status = status;
  row.message = std::move(message);
  row.process_id = std::move(process_id);
  return row;
}

Json row_json(Row row) {
  Json json = {{"iterations", 0}, {"real_time", 0.0}, {"cpu_time", 0.0}};
  list_row({json, true}, row);
  return json;
}

Json reply_json(Row row) {
  Json json = row_json(row);
  list_for_supervisor({json, true}, row);
  return json;
}

Json operation_json(Operation operation) {
  Json json;
  list_operation({json, true}, operation);
  return json;
}

Row row_from(const Json& fields) {
  Json json = fields;
  // JSON holds null for a number that is not finite.
  for (Json& counter : json["counters"]) counter = counter.is_null() ? Json(NAN) : counter;
  if (json["counters"].is_null()) json.erase("counters");
  Row row;
  list_row({json, false}, row);
  list_for_supervisor({json, false}, row);
  return row;
}

}  // namespace warpgauge::detail
