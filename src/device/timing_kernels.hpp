// The kernels around a sample. Each function queues one launch.
#pragma once

#include <driver_types.h>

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
  /// The smallest step of the GPU's timer.
  std::uint64_t tick_ns;
};

/// One moment, by the first multiprocessor's cycle counter and by the GPU's timer.
struct alignas(16) ClockMark {
  std::uint64_t cycles;
  std::uint64_t nanoseconds;
};

/// Waits for the release. It gives up, setting `expired`, when progress stalls for 50 ms or after
/// 2 s in all: the host is then waiting for the GPU.
void queue_hold(HoldSignals* signals, cudaStream_t stream);
void queue_empty(cudaStream_t stream);
/// Reads `bytes`, a multiple of 16, of zeroed memory.
void queue_read(void* memory, std::size_t bytes, int multiprocessors, cudaStream_t stream);
void queue_clock_probe(ClockReading* reading, std::uint64_t nanoseconds, cudaStream_t stream);
/// Leaves `mark` alone if no block of the launch reaches the first multiprocessor.
void queue_clock_mark(ClockMark* mark, int multiprocessors, cudaStream_t stream);
/// Stores the GPU's timer, in nanoseconds.
void queue_stamp(std::uint64_t* stamp, cudaStream_t stream);
/// Stores the launch's own number. Every launch in the context, on any stream, takes the next one.
void queue_launch_number(std::uint64_t* number, cudaStream_t stream);

}  // namespace warpgauge::detail
