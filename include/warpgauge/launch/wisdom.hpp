// Wisdom: the configurations that won, per GPU and problem size, in Kernel Launcher's file format.
#pragma once

#include <warpgauge/platform/cuda_only.hpp>
// After it, so that a build for HIP gets its message first.
#include <warpgauge/parameters.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpgauge {

/// Whether the caller can launch a configuration. It gets the parameters that the record names,
/// which may be fewer or more than the kernel has now, with true and false as 1 and 0.
using UsableConfiguration = std::function<bool(const Parameters&)>;

struct WisdomQuery {
  std::string device_name;
  /// 90 for 9.0; 0 when unknown.
  int compute_capability = 0;
  std::array<std::int64_t, 3> problem_size{1, 1, 1};
  /// Of the kernel as it is now; empty when unknown.
  std::string source_hash;
  /// Records that it rejects take no part. Empty accepts all.
  UsableConfiguration usable;
  /// Of the kernel's own headers as they are now; empty when unknown.
  std::string headers_hash{};
};

/// From best to worst.
enum class WisdomMatch { same_gpu, same_architecture, other_gpu, none };

struct WisdomChoice {
  WisdomMatch match = WisdomMatch::none;
  /// Empty without a match.
  Parameters configuration;
  /// Where the record stands. Lines count from 1.
  std::string file;
  std::size_t line = 0;
  /// Whether the record is for the very problem size asked for.
  bool same_size = false;
  /// Which record was chosen and why, or why none was.
  std::string reason;
  /// Empty unless the kernel's source or headers changed since the record was measured.
  std::string warning;

  explicit operator bool() const { return match != WisdomMatch::none; }
};

/// One key's wisdom file. Immutable, so cheap to copy and safe to share between threads.
/// A missing or damaged file never throws, and nothing is printed: see warnings().
class Wisdom {
 public:
  /// Searches the directories in WARPGAUGE_WISDOM, the working directory, then those in
  /// KERNEL_LAUNCHER_WISDOM. The first file with a valid header is used.
  static Wisdom load(const std::string& key);
  /// Searches `directory` alone.
  static Wisdom load(const std::string& key, const std::string& directory);

  /// The same GPU, else the same architecture, else any; then the nearest problem size by ratio.
  [[nodiscard]] WisdomChoice select(const WisdomQuery& query) const;

  /// "FILE:LINE: cause" for each line that was skipped, and each file that was passed over.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  struct Contents;
  explicit Wisdom(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

// For compiled kernels, on the current device. `benchmark` and `workload` are the name and the
// workload axes, in declared order, under which the kernel was measured. Each file is read once,
// when its warnings go to stderr. These are thread-safe, and throw CudaError without a device.

/// Every tuning axis of the best record.
WisdomChoice tuned_configuration(const std::string& benchmark, const Parameters& workload,
                                 const UsableConfiguration& usable = {});

struct TunedBlock {
  unsigned threads = 0;
  /// The record, the default or the heuristic, and why.
  std::string reason;
};

namespace detail {

TunedBlock tuned_block(const void* kernel, const std::string& benchmark, const Parameters& workload,
                       unsigned fallback);

/// 16 hexadecimal digits, equal in every build. Line endings and a byte order mark do not count.
std::string source_hash(std::string_view source);

}  // namespace detail

/// The best block size that `kernel` can launch with; without one, `fallback`; and where that is 0,
/// the occupancy heuristic's.
///
///     const unsigned block = warpgauge::tuned_block(saxpy, "saxpy", {{"n", n}}).threads;
template <typename... Arguments>
TunedBlock tuned_block(void (*kernel)(Arguments...), const std::string& benchmark,
                       const Parameters& workload, unsigned fallback = 0) {
  return detail::tuned_block(reinterpret_cast<const void*>(kernel), benchmark, workload, fallback);
}

}  // namespace warpgauge
