#include "results/document.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <set>
#include <sstream>

#include "common/block_axes.hpp"
#include "common/statistics.hpp"
#include "results/descriptions.hpp"
#include "results/inventory.hpp"

namespace warpgauge::detail {
namespace {

Json identity_fields(const Entry& entry, const std::string& gpu_name) {
  const Configuration& configuration = entry.configuration;
  Json fields = {{"benchmark", configuration.definition->name},
                 {"workload", parameters_json(configuration.workload)},
                 {"tuning", parameters_json(configuration.tuning)},
                 {"block_axes", Json::array()},
                 {"cache", to_string(entry.cache)}};
  for (const std::string& axis : block_axes(configuration.tuning)) {
    if (!axis.empty()) fields["block_axes"].push_back(axis);
  }
  if (entry.heuristic) fields["heuristic"] = true;
  if (entry.heuristic_only) fields["heuristic_only"] = true;
  if (entry.dropped) fields["dropped"] = true;
  if (configuration.shipped_on(gpu_name)) fields["shipped"] = true;
  if (const auto marks = configuration.marks(); !marks.empty()) fields["marks"] = marks;
  const auto& reference_for = configuration.definition->reference_for;
  if (!reference_for.empty()) fields["reference_for"] = reference_for;
  return fields;
}

struct Aggregate {
  const char* name;
  double (*of)(const std::vector<double>&);
};

constexpr std::array<Aggregate, 4> kAggregates = {
    {{"mean", mean},
     {"median", [](const std::vector<double>& values) { return median(values); }},
     {"stddev", standard_deviation},
     {"cv", [](const std::vector<double>& values) {
        return mean(values) > 0 ? standard_deviation(values) / mean(values) : 0;
      }}}};

// Google Benchmark's own aggregates are wrong for repetitions of unequal length.
Json aggregate_row(const Entry& entry, const Aggregate& aggregate, Json row, double unit_us) {
  const bool fraction = aggregate.name == std::string_view("cv");
  row["name"] = row["name"].get<std::string>() + "_" + aggregate.name;
  row["run_type"] = "aggregate";
  row["aggregate_name"] = aggregate.name;
  row["aggregate_unit"] = fraction ? "percentage" : "time";
  const double scale = fraction ? 1 : unit_us;
  row["iterations"] = entry.times_us().size();
  row["real_time"] = aggregate.of(entry.times_us()) / scale;
  row["cpu_time"] =
      aggregate.of(entry.values([](const Row& each) { return each.timing.queue_us; })) / scale;
  for (const auto& [field, rate] : {std::pair{"bytes_per_second", &Rates::bytes_per_second},
                                    std::pair{"flops_per_second", &Rates::flops_per_second},
                                    std::pair{"items_per_second", &Rates::items_per_second}}) {
    if (const auto values = entry.rates(rate); !values.empty()) row[field] = aggregate.of(values);
  }
  return row;
}

void append_rows(Json& rows, const Entry& entry, const Json& common, const Json& identity) {
  const double unit_us = microseconds_per(common["time_unit"].get<std::string>());
  for (std::size_t i = 0; i < entry.rows.size(); ++i) {
    Json row = common;
    row["repetition_index"] = i;
    row.update(identity);
    row.update(row_json(entry.rows[i]));
    for (const char* field : {"real_time", "cpu_time"})
      row[field] = row[field].get<double>() / unit_us;
    rows.push_back(std::move(row));
  }
  if (entry.times_us().size() < 2) return;
  for (const Aggregate& aggregate : kAggregates) {
    rows.push_back(aggregate_row(entry, aggregate, common, unit_us));
    rows.back().update(identity);
  }
}

Json summary_of(const WorkloadResults& workload, const Ranking& ranking) {
  const auto name = [&](std::size_t i) { return workload.entries[i].configuration.run_name(); };
  Json summary = {{"benchmark", workload.first().definition->name},
                  {"workload", parameters_json(workload.first().workload)},
                  {"best", name(ranking.best)},
                  {"worst", name(ranking.worst)},
                  {"speedup", ranking.speedup}};
  for (const std::size_t i : ranking.plateau) summary["plateau"].push_back(name(i));
  if (ranking.heuristic) {
    summary["heuristic"] = name(*ranking.heuristic);
    summary["heuristic_cost"] = ranking.heuristic_cost;
  }
  return summary;
}

std::string json_lines(const Json& array) {
  std::string text;
  for (const Json& element : array) text += (text.empty() ? "\n" : ",\n") + json_text(element);
  return "[" + text + "\n]";
}

}  // namespace

Json build_document(const Results& results, const std::string& time_unit) {
  Json rows = Json::array();
  Json summaries = Json::array();
  int family = -1;
  int instance = 0;
  const Definition* definition = nullptr;
  for (const WorkloadResults& workload : results.workloads) {
    if (std::exchange(definition, workload.first().definition) != workload.first().definition) {
      ++family;
      instance = 0;
    }
    for (const Entry& entry : workload.entries) {
      const std::string name = entry.configuration.run_name();
      const Json common = {
          {"name", name},     {"family_index", family},  {"per_family_instance_index", instance++},
          {"run_name", name}, {"run_type", "iteration"}, {"repetitions", entry.rows.size()},
          {"threads", 1},     {"time_unit", time_unit}};
      append_rows(rows, entry, common, identity_fields(entry, results.gpu_name()));
    }
    if (const auto ranking = workload.ranking())
      summaries.push_back(summary_of(workload, *ranking));
  }
  for (Json row : results.plain_rows) {
    row["family_index"] = row.value("family_index", 0) + family + 1;
    rows.push_back(std::move(row));
  }

  Json context = results.context;
  context["completed"] = results.completed;
  context["warnings"] = results.warnings();
  for (const auto& [phase, seconds] : results.phase_seconds)
    context["phase_seconds"][phase] = std::round(1e3 * seconds) / 1e3;
  Json document = {{"context", context}, {"benchmarks", std::move(rows)}, {"workloads", summaries}};
  if (Json inventory = inventory_json(results); !inventory.is_null())
    document["inventory"] = std::move(inventory);
  return document;
}

Json aggregates_only(Json document) {
  const auto is_aggregate = [](const Json& row) {
    return row.value("run_type", "") == "aggregate";
  };
  std::set<std::string> aggregated;
  for (const Json& row : document["benchmarks"]) {
    if (is_aggregate(row)) aggregated.insert(row.value("run_name", ""));
  }
  Json kept = Json::array();
  for (const Json& row : document["benchmarks"]) {
    if (is_aggregate(row) || row.value("error_occurred", false) || row.value("skipped", false) ||
        aggregated.count(row.value("run_name", "")) == 0) {
      kept.push_back(row);
    }
  }
  document["benchmarks"] = std::move(kept);
  return document;
}

std::string document_json(const Json& document) {
  std::string inventory;
  if (document.contains("inventory")) {
    inventory = ",\n\"inventory\": {\"kernels\": " + json_lines(document["inventory"]["kernels"]) +
                ", \"configurations\": " + json_lines(document["inventory"]["configurations"]) +
                "}";
  }
  return "{\n\"context\": " + json_text(document["context"], 2) +
         ",\n\"benchmarks\": " + json_lines(document["benchmarks"]) +
         ",\n\"workloads\": " + json_lines(document["workloads"]) + inventory + "\n}\n";
}

std::string document_csv(const Json& document) {
  std::vector<std::string> columns = {
      "name",           "iterations",       "real_time",        "cpu_time",
      "time_unit",      "bytes_per_second", "items_per_second", "label",
      "error_occurred", "error_message"};
  for (const Json& row : document["benchmarks"]) {
    for (const auto& [field, value] : row.items()) {
      if (value.is_primitive() && std::count(columns.begin(), columns.end(), field) == 0) {
        columns.push_back(field);
      }
    }
  }
  std::ostringstream csv;
  const auto quoted = [](const std::string& text) { return std::quoted(text, '"', '"'); };
  for (const std::string& column : columns) {
    const bool plain = column.find_first_of(",\"\n") == std::string::npos;
    plain ? csv << column : csv << quoted(column);
    csv << (&column == &columns.back() ? '\n' : ',');
  }
  for (const Json& row : document["benchmarks"]) {
    for (const std::string& column : columns) {
      const Json value = row.value(column, Json());
      if (value.is_string()) csv << quoted(value.get_ref<const std::string&>());
      if (value.is_number() || value.is_boolean()) csv << value;
      csv << (&column == &columns.back() ? '\n' : ',');
    }
  }
  return csv.str();
}

}  // namespace warpgauge::detail
