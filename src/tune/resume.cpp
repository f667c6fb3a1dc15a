#include "tune/resume.hpp"

#include <fmt/core.h>

#include <fstream>

#include "errors.hpp"
#include "output/row.hpp"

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
  return entries;
}

}  // namespace

std::vector<Entry> resumed_entries(const std::filesystem::path& file, const Json& context,
                                   const Entry& blank) {
  if (!std::filesystem::exists(file)) return {};
  try {
    const Json document = Json::parse(std::ifstream(file));
    const Json& earlier = document.at("context");
    if (earlier.at("binary_hash") != context.at("binary_hash")) {
      throw std::invalid_argument(
          "it is of another capture, tolerance, cache mode or build of this tool");
    }
    if (earlier.at("gpu_uuid") != context.at("gpu_uuid"))
      throw std::invalid_argument("it is of another card");
    return entries_in(document, blank);
  } catch (const std::exception& error) {
    throw UsageError(
        fmt::format("cannot resume {}: {}. Choose another --out-dir, or replace it with --restart",
                    file.string(), error.what()));
  }
}

}  // namespace warpgauge::detail
