#include "runner/earlier_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <map>
#include <regex>
#include <vector>

#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;

/// A field of the context of a result file. Null if the file is missing or something else.
class StoredContext {
 public:
  explicit StoredContext(const fs::path& file) {
    std::ifstream stream(file);
    const Json document = Json::parse(stream, nullptr, false);
    if (document.contains("context")) context_ = document["context"];
  }
  Json operator[](const char* field) const {
    return context_.contains(field) ? context_[field] : Json();
  }

 private:
  Json context_;
};

using Milliseconds = std::map<std::string, std::vector<std::int64_t>>;

/// False if it is no result file.
bool add_durations(const fs::path& file, Milliseconds& found) {
  constexpr double kMostSeconds = 1e6;
  std::error_code absent;
  if (!fs::is_regular_file(file, absent)) return false;
  std::ifstream stream(file);
  const auto document = nlohmann::json::parse(stream, nullptr, false);
  if (!document.contains("benchmarks")) return false;
  for (const auto& row : document["benchmarks"]) {
    const auto name = row.find("run_name");
    const auto seconds = row.find("wall_seconds");
    if (name == row.end() || seconds == row.end() || !name->is_string() || !seconds->is_number())
      continue;
    found[*name].push_back(std::llround(1e3 * std::clamp<double>(*seconds, 0, kMostSeconds)));
  }
  return true;
}

Durations read_durations(const fs::path& results) {
  Milliseconds found;
  bool has_results = add_durations(results, found);
  std::error_code no_folder;
  for (const fs::path& file : fs::directory_iterator(results, no_folder))
    has_results = (file.extension() == ".json" && add_durations(file, found)) || has_results;
  if (!has_results) {
    throw UsageError(fmt::format(
        "--balance-by {}: expected a JSON result file, or a folder of them", results.string()));
  }
  if (found.empty()) {
    std::cerr << "warpgauge: " << results.string()
              << " has no wall_seconds, so each shard gets as many configurations\n";
  }
  // The median, since a first process may also compile.
  Durations durations;
  for (auto& [name, values] : found) {
    std::sort(values.begin(), values.end());
    durations[name] = values[(values.size() - 1) / 2];
  }
  return durations;
}

}  // namespace

bool belongs_to_other_card(const fs::path& file, const Json& context, fs::file_time_type started,
                           bool finished_too) {
  const StoredContext stored(file);
  if (!context.contains("gpu_uuid") || stored["gpu_uuid"].is_null()) return false;
  if (stored["gpu_uuid"] == context["gpu_uuid"]) return false;
  std::error_code gone;
  return fs::last_write_time(file, gone) > started ||
         (finished_too && stored["completed"] == true &&
          stored["binary_hash"] == context["binary_hash"]);
}

bool is_result_file(const fs::path& file) {
  return !StoredContext(file)["warpgauge_schema"].is_null();
}

bool is_benchmark_output(const fs::path& file) {
  // JSON, our CSV, our two tables, and Google Benchmark's CSV and table.
  static const std::regex beginning(R"(\s*\{\s*"context"|name,iterations,|.*\(device \d+\), |)"
                                    R"(\s*benchmark +time|\d{4}-\d\d-\d\d.*\nRun)");
  std::string head(256, '\0');
  std::ifstream(file).read(head.data(), static_cast<std::streamsize>(head.size()));
  return std::regex_search(head, beginning, std::regex_constants::match_continuous);
}

void require_replaceable(const fs::path& file, bool (*is_ours)(const fs::path&)) {
  for (const fs::path& each : {file, backup_of(file)}) {
    std::error_code absent;
    if (fs::is_regular_file(each, absent) && !fs::is_empty(each, absent) && !is_ours(each)) {
      throw UsageError(fmt::format(
          "cannot write {}: it holds something other than earlier results; move it away, or write "
          "elsewhere",
          each.string()));
    }
  }
}

const Durations& earlier_durations(const fs::path& results) {
  static std::map<fs::path, Durations> read;
  if (read.count(results) == 0) read.emplace(results, read_durations(results));
  return read.at(results);
}

fs::path backup_of(const fs::path& file) {
  return file.string() + ".previous";
}

void back_up(const fs::path& file) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return;
  // Only an interrupted run leaves a backup, and what that run wrote must not replace it.
  if (fs::exists(backup_of(file), error) && StoredContext(file)["completed"] != true) return;
  if (!fs::copy_file(file, backup_of(file), fs::copy_options::overwrite_existing, error)) {
    throw UsageError(fmt::format("cannot write {}: {}", backup_of(file).string(), error.message()));
  }
}

}  // namespace warpgauge::detail
