// Books a process's work to the whole and to its NVTX ranges. It needs no GPU, and takes no lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "trace/activity.hpp"
#include "trace/tally.hpp"

namespace warpgauge::detail {

/// From the start of some work on the GPU to its end.
struct Stretch {
  std::uint64_t first_ns = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t last_ns = 0;

  void cover(const Activity& activity);
  [[nodiscard]] std::uint64_t length_ns() const {
    return last_ns > first_ns ? last_ns - first_ns : 0;
  }
};

/// The whole, or all the ranges of one name.
struct Account {
  Tally tally;
  Stretch overall;
  /// A visit lasts while any range of the name is open. Only those that asked for work count.
  std::size_t visits = 0;
  /// The sum of the visits' stretches. A range's first is left out, unless the range is the whole:
  /// loading code makes the GPU wait once, in whichever range happens to need it first.
  std::uint64_t span_ns = 0;
};

/// What the whole costs besides its time on the GPU.
struct Costs {
  /// Up to the last work that was asked for, or to the end of each selected range.
  std::uint64_t host_ns = 0;
  /// The most that was held, whenever it was taken: a caching allocator takes it beforehand.
  std::int64_t peak_memory_bytes = 0;
  std::size_t host_copies = 0;
  std::size_t compilations = 0;
};

/// Work belongs to the ranges that were open when the host asked for it, on whichever thread:
/// PyTorch launches a backward pass from a thread of its own.
class Ledger {
 public:
  static constexpr std::size_t kMostNames = 200;
  /// How often the open ranges may change between a call and the arrival of its activity.
  static constexpr std::size_t kMostPeriods = 1 << 18;

  /// With a `selection`, which is a name or a shell's pattern, the whole is the work in such
  /// ranges.
  explicit Ledger(std::string selection);

  /// Opens a range, and gives what leave() needs. That is null for a name too many.
  Account* enter(const std::string& name);
  void leave(Account* account);

  /// The host asks for work, whose activities will carry this number.
  void note_call(std::uint32_t call);
  void count(Operation::Kind kind);
  void count_compilation();
  void add(const Activity& activity);
  /// The readings of the host's clock and of the device memory that is held. Each holds for the
  /// calls above, until the next.
  void set_host_time(std::uint64_t ns);
  void set_memory(std::int64_t bytes);

  Account& whole() { return whole_; }
  [[nodiscard]] const Costs& costs() const { return costs_; }
  std::map<std::string, Account>& ranges() { return ranges_; }
  [[nodiscard]] bool has_too_many_names() const { return has_too_many_names_; }
  /// Activities that came without a time, or too late to tell their ranges.
  [[nodiscard]] std::size_t unusable() const { return unusable_; }

 private:
  struct Visit {
    Account* account;
    bool counts_waits;
    Stretch stretch{};
  };
  struct Open {
    int depth = 0;
    std::shared_ptr<Visit> visit;
  };
  /// Calls from `first_call` on, during which the same visits lasted.
  struct Period {
    std::int64_t first_call;
    std::vector<std::shared_ptr<Visit>> visits;
  };

  [[nodiscard]] bool is_whole_open() { return open_.count(&whole_) != 0; }
  /// CUPTI's numbers wrap around.
  [[nodiscard]] std::int64_t unwrapped(std::uint32_t call) const;

  std::string selection_;
  Account whole_;
  std::map<std::string, Account> ranges_;
  std::map<Account*, Open> open_;
  bool has_changed_ = true;
  std::deque<Period> periods_;
  std::int64_t latest_call_ = 0;
  bool has_too_many_names_ = false;
  std::size_t unusable_ = 0;
  Costs costs_;
  std::uint64_t host_time_ns_ = 0;
  /// How much of it passed while the whole was open.
  std::uint64_t open_host_ns_ = 0;
  std::int64_t memory_bytes_ = 0;
};

}  // namespace warpgauge::detail
