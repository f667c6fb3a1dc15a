#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "device/operation.hpp"
#include "trace/activity.hpp"
#include "trace/busy_time.hpp"

namespace warpgauge::detail {

/// Sums of activities, in memory that grows with the number of kernels and not of launches.
class Tally {
 public:
  /// A kernel's further shapes are summed with its last one, whose grid is then all zeros.
  static constexpr std::size_t kMostShapes = 32;

  struct Entry {
    std::uint32_t device = 0;
    Operation operation;
  };

  void add(const Activity& activity);
  /// Counts a call of the host, which has no time on the GPU.
  void count(Operation::Kind kind);

  [[nodiscard]] std::vector<Entry> entries() const;
  /// Summed over the devices. Copies to and from the host take the host's time, and are left out.
  std::uint64_t busy_ns();

 private:
  void add_launch(const Activity& activity);
  Operation& sum_of(Operation::Kind kind);

  std::map<std::string, std::vector<Entry>, std::less<>> shapes_by_symbol_;
  std::map<Operation::Kind, Operation> others_;
  std::map<std::uint32_t, BusyTime> busy_by_device_;
};

}  // namespace warpgauge::detail
