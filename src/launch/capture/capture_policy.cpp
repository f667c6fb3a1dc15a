#include "launch/capture/capture_policy.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <charconv>
#include <utility>

#include "launch/capture/capture.hpp"
#include "launch/support/environment.hpp"

namespace warpgauge::detail {
namespace {

/// Blanks around the pattern and the namespaces of a kernel's name may be left out.
bool matches(const std::string& pattern, const std::string& key) {
  const std::size_t first = pattern.find_first_not_of(' ');
  if (first == std::string::npos) return false;
  const std::string bare = pattern.substr(first, pattern.find_last_not_of(' ') + 1 - first);
  return fnmatch(bare.c_str(), key.c_str(), 0) == 0 ||
         fnmatch(("*::" + bare).c_str(), key.c_str(), 0) == 0;
}

bool matches_any(const std::optional<std::string>& patterns, const std::string& key) {
  if (!patterns || patterns == "0" || patterns == "false" || patterns == "FALSE") return false;
  if (patterns == "1" || patterns == "true" || patterns == "True" || patterns == "TRUE")
    return true;
  std::string pattern;
  for (const char letter : *patterns + ',') {
    if (letter == ',' || letter == '|' || letter == ';') {
      if (matches(std::exchange(pattern, {}), key)) return true;
    } else {
      if (letter == '?' || letter == '[' || letter == '\\') pattern += '\\';  // only * is wild
      pattern += letter;
    }
  }
  return false;
}

}  // namespace

CapturePolicy::CapturePolicy(std::string key)
    : key_(std::move(key)),
      directory_(launch_variable({"CAPTURE_DIR", "DIR"}).value_or(".")),
      forced_(matches_any(
          launch_variable({"CAPTURE_FORCE", "FORCE_CAPTURE", "TUNE_FORCE", "FORCE_TUNE"}), key_)) {
  const std::optional<std::string> patterns = launch_variable({"CAPTURE", "TUNE"});
  matches_ = forced_ || matches_any(patterns, key_);
  if (patterns && !matches_) {
    log(LogLevel::debug, fmt::format("not capturing {}: '{}' does not match it", key_, *patterns));
  }
  if (const auto skip = launch_variable({"CAPTURE_SKIP", "SKIP"}); matches_ && skip) {
    const char* end = skip->data() + skip->size();
    const auto parsed = std::from_chars(skip->data(), end, launches_to_skip_);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      log(LogLevel::warn,
          fmt::format("not capturing {}: CAPTURE_SKIP is '{}', not a count", key_, *skip));
      matches_ = false;
    }
  }
  active_ = matches_;
}

void CapturePolicy::capture_next(std::string directory) {
  const std::lock_guard lock(mutex_);
  next_directory_ = directory.empty() ? directory_ : std::move(directory);
  active_ = true;
}

bool CapturePolicy::wanted(const ProblemSize& problem, bool tuned) {
  if (!matches_) return false;
  if (launches_to_skip_ > 0) {
    --launches_to_skip_;
    return false;
  }
  if (!sizes_seen_.insert(problem).second) return false;
  if (sizes_seen_.size() > kMaxCapturedSizes) {
    log(LogLevel::warn,
        fmt::format("not capturing more than {} problem sizes of {}", kMaxCapturedSizes, key_));
    return matches_ = false;
  }
  if (tuned && !forced_) {
    log(LogLevel::info, fmt::format("not capturing {}: it is tuned for this GPU and problem size; "
                                    "WARPGAUGE_CAPTURE_FORCE captures it anyway",
                                    key_));
    return false;
  }
  return true;
}

std::optional<std::filesystem::path> CapturePolicy::claim(const ProblemSize& problem, bool tuned) {
  const std::lock_guard lock(mutex_);
  std::optional<std::string> directory = std::exchange(next_directory_, std::nullopt);
  if (!directory && wanted(problem, tuned)) directory = directory_;
  active_ = matches_;
  if (!directory) return std::nullopt;

  std::filesystem::path path = capture_path(*directory, key_, problem);
  if (std::error_code error; std::filesystem::exists(path, error)) {
    log(LogLevel::info,
        fmt::format("not capturing {}: {} exists; delete it if the kernel has changed since", key_,
                    path.string()));
    return std::nullopt;
  }
  return path;
}

}  // namespace warpgauge::detail
