// The kernels around a sample. Each function queues one launch. Times are in ticks of the
// GPU's steady clock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <warpgauge/platform.hpp>

namespace warpgauge::detail {

/// In pinned memory, shared by the host and the hold kernel.
struct HoldSignals {
  /// The host raises it as it queues, and sets kRelease when it is done.
  volatile std::uint32_t progress;
  volatile std::uint32_t expired;
  volatile std::uint64_t longest_gap;

  static constexpr std::uint32_t kRelease = 0xffffffff;
};

struct ClockReading {
  std::uint64_t cycles;
  std::uint64_t ticks;
  /// The longest time for which the kernel did not run: another context had the card.
  std::uint64_t longest_gap;
  /// The smallest step of the clock.
  std::uint64_t step;
};

/// One moment, by the first multiprocessor's cycle counter and by the steady clock.
struct alignas(16) ClockMark {
  std::uint64_t cycles;
  std::uint64_t ticks;
};

/// Waits for the release. It gives up, setting `expired`, when progress stalls for 50 ms or after
/// 2 s in all: the host is then waiting for the GPU. With a wrong rate it ends within seconds, too.
void queue_hold(HoldSignals* signals, std::uint64_t ticks_per_microsecond, gpu::Stream stream);
void queue_empty(gpu::Stream stream);
/// Reads `bytes`, a multiple of 16, of zeroed memory.
void queue_read(void* memory, std::size_t bytes, int multiprocessors, gpu::Stream stream);
void queue_clock_probe(ClockReading* reading, std::uint64_t ticks, gpu::Stream stream);
/// Leaves `mark` alone if no block of the launch reaches the first multiprocessor.
void queue_clock_mark(ClockMark* mark, int multiprocessors, gpu::Stream stream);
/// Stores the clock's reading.
void queue_stamp(std::uint64_t* stamp, gpu::Stream stream);
/// Ends at another point of the clock's tick each time. `phase` is device memory that it counts in.
void queue_phase_shift(std::uint32_t* phase, gpu::Stream stream);
/// An empty kernel that a trace can tell from every other.
void queue_trace_mark(gpu::Stream stream);
bool is_trace_mark(std::string_view symbol);

}  // namespace warpgauge::detail
