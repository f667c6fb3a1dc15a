#include "tune/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "common/errors.hpp"
#include "results/row.hpp"

namespace warpgauge::detail {
namespace {

std::vector<Entry> entries_in(const Json& document, const Entry& blank) {
  std::vector<Entry> entries;
  for (Json row : document.at("benchmarks")) {
    if (row.at("run_type") != "iteration") continue;
    if (row.at("repetition_index") == 0 || entries.empty()) {
      entries.push_back(blank);
      entries.back().configuration.tuning = parameters_from(row.at("tuning"));
    }
    if (is_measured(row) && row.at("real_time").get<double>() <= 0) {
      throw std::invalid_argument("a time is not positive");
    }
    // These depend on the rest of the file, and are written anew.
    for (const char* field :
         {"per_family_instance_index", "repetitions", "repetition_index", "dropped"}) {
      row.erase(field);
    }
    entries.back().rows.push_back(std::move(row));
  }
  // A longer time-out, or free memory, may have cured these.
  const auto worth_retrying = [](const Entry& entry) {
    return is_skipped(entry.rows.back()) ||
           entry.rows.back().value("error_message", "").rfind("timed out", 0) == 0;
  };
  entries.erase(std::remove_if(entries.begin(), entries.end(), worth_retrying), entries.end());
  return entries;
}

}  // namespace

std::vector<Entry> resumed_entries(const std::filesystem::path& file, Json& context,
                                   const Entry& blank) {
  if (!std::filesystem::exists(file)) return {};
  try {
    const Json document = Json::parse(std::ifstream(file));
    const Json& earlier = document.at("context");
    if (earlier.value("job_hash", "") != context.at("job_hash")) {
      throw std::invalid_argument(
          "its capture, headers, flags, card, driver or build of this tool were different");
    }
    context["date"] = earlier.at("date");  // or old times would displace newer wisdom
    return entries_in(document, blank);
  } catch (const std::exception& error) {
    throw UsageError(
        fmt::format("cannot resume {}: {}. Choose another --out-dir, or replace it with --restart",
                    file.string(), error.what()));
  }
}

}  // namespace warpgauge::detail
