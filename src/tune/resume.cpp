#include "tune/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "common/errors.hpp"
#include "results/descriptions.hpp"

namespace warpgauge::detail {
namespace {

std::vector<Entry> entries_in(const Json& document, const Entry& blank) {
  std::vector<Entry> entries;
  for (const Json& row : document.at("benchmarks")) {
    if (row.at("run_type") != "iteration") continue;
    if (row.at("repetition_index") == 0 || entries.empty()) {
      entries.push_back(blank);
      entries.back().configuration.tuning = parameters_from(row.at("tuning"));
    }
    const Row& read = entries.back().rows.emplace_back(row_from(row));
    if (read.status == Status::measured && read.timing.net_us <= 0) {
      throw std::invalid_argument("a time is not positive");
    }
  }
  // A longer time-out, or free memory, may have cured these.
  const auto worth_retrying = [](const Entry& entry) {
    return entry.rows.back().status == Status::skipped || entry.rows.back().timed_out;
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
