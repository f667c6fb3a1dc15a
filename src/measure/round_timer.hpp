// Runs rounds of samples on the current device.
#pragma once

#include <array>
#include <chrono>
#include <memory>

#include <warpgauge/cache.hpp>
#include <warpgauge/work.hpp>

#include "device/device_info.hpp"
#include "device/resources.hpp"
#include "device/timing_kernels.hpp"
#include "measure/brackets.hpp"
#include "measure/clock_watch.hpp"
#include "measure/wipe_watch.hpp"

namespace warpgauge::detail {

struct SamplePlan {
  /// Must have run once, like the steps: loading a kernel waits for the device, and so for the
  /// hold.
  Work work;
  Cache cache = Cache::cold;
  Timer timer = Timer::events;
  /// Before every launch of the work, ahead of the flush.
  Step reset = [](gpu::Stream /*stream*/) {};
  /// Before and after each timed launch, and after the round's last.
  Step before_sample = reset;
  Step after_sample = reset;
  Step after_round = reset;
  /// Untimed launches at the start of the round, which fill the caches after buffers have moved.
  std::size_t lead_in_launches = 0;
  /// Keeps the stream held for this long after queueing.
  std::chrono::microseconds linger{0};
};

class RoundTimer {
 public:
  explicit RoundTimer(const DeviceInfo& device);

  /// Waits until the card's clock is steady, and its memory is not busy with a wipe.
  void warm_up(double min_seconds = 0);
  /// With `same_as_last`, the plan queues exactly what it did in the last round, so a graph can be
  /// launched again. Throws NotCapturable.
  Round run(const SamplePlan& plan, std::size_t samples, bool held, bool same_as_last = false);
  /// Launches the work once, untimed, with the stream that the plan's timer will give it.
  void rehearse_capture(const SamplePlan& plan);
  void flush_cache(gpu::Stream stream);

 private:
  struct Mailbox {
    HoldSignals hold;
    ClockReading clock;
    std::array<ClockMark, 2> marks;
  };

  [[nodiscard]] Mailbox& mailbox() const { return *static_cast<Mailbox*>(mailbox_.get()); }
  Brackets& brackets_for(Timer timer);
  [[nodiscard]] RoundScript script_for(const SamplePlan& plan, std::size_t samples);
  /// On a coarse clock, makes each round begin at another point of a tick. Rounds that began at
  /// the same point would all be rounded the same way.
  void spread_over_tick(gpu::Stream stream);
  /// Loads the card for that, unless it did so a moment ago. After throttled rounds it first waits
  /// for the clock to recover.
  void steady_clock_rate(double min_seconds);
  void wait_out_wipe();
  ClockSample read_clock(std::chrono::microseconds duration);
  /// The mean over the last round.
  double clock_during_round();

  int multiprocessors_;
  std::size_t flush_bytes_;
  DeviceMemory flush_memory_;
  PinnedMemory mailbox_;
  /// Null on a fine clock.
  DeviceMemory phase_;
  std::unique_ptr<Brackets> events_ = make_event_brackets();
  /// Made at first use.
  std::unique_ptr<Brackets> graph_;
  ClockWatch clock_;
  WipeWatch wipe_;
  Event probe_start_ = make_event();
  Event probe_stop_ = make_event();
  std::chrono::steady_clock::time_point warm_until_;
  bool contended_ = false;
  bool throttled_ = false;
};

}  // namespace warpgauge::detail
