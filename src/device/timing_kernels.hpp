// The kernels around a sample. Each function queues one launch on the timed stream.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpgauge::detail {

/// In pinned memory, shared by the host and the hold kernel.
struct HoldSignals {
  /// The host raises it as it queues, and sets kRelease when it is done.
  volatile std::uint32_t progress;
  volatile std::uint32_t expired;
  volatile std::uint64_t longest_gap_ns;

  static constexpr std::uint32_t kRelease = 0xffffffff;
};

struct ClockReading {
  std::uint64_t cycles;
  std::uint64_t nanoseconds;
  /// The longest time for which the kernel did not run: another context had the card.
  std::uint64_t longest_gap_ns;
};

/// Waits for the release. It gives up, setting `expired`, when progress stalls for 50 ms or after
/// 2 s in all: the host is then waiting for the GPU.
void queue_hold(HoldSignals* signals);
void queue_empty();
/// Reads `bytes`, a multiple of 16, of zeroed memory.
void queue_read(void* memory, std::size_t bytes, int multiprocessors);
void queue_clock_probe(ClockReading* reading, std::uint64_t nanoseconds);

}  // namespace warpgauge::detail
