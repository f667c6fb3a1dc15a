// Decides which of a kernel's launches are captured.
#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include <warpgauge/launch/builder.hpp>

namespace warpgauge::detail {

/// So that a program whose sizes keep changing does not fill the disk.
constexpr std::size_t kMaxCapturedSizes = 16;

/// Thread-safe.
class CapturePolicy {
 public:
  /// Captures what the environment variables say about `key`.
  explicit CapturePolicy(std::string key);

  void capture_next(std::string directory);

  /// False when claim() would refuse any launch. It takes no lock.
  [[nodiscard]] bool active() const { return active_.load(std::memory_order_relaxed); }

  /// Counts a launch, and returns the file to capture it in, if any. `tuned` says that there is
  /// wisdom for this very GPU and problem size.
  std::optional<std::filesystem::path> claim(const ProblemSize& problem, bool tuned);

 private:
  bool wanted(const ProblemSize& problem, bool tuned);

  std::string key_;
  std::string directory_;
  bool matches_ = false;
  bool forced_ = false;

  std::atomic<bool> active_{false};
  std::mutex mutex_;
  std::size_t launches_to_skip_ = 0;
  std::set<ProblemSize> sizes_seen_;
  std::optional<std::string> next_directory_;
};

}  // namespace warpgauge::detail
