#include "runner/earlier_files.hpp"

#include <fmt/format.h>

#include <fstream>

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
