// Runs rounds of samples on the current device.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include <warpgauge/cache.hpp>
#include <warpgauge/work.hpp>

#include "device/device_info.hpp"
#include "device/resources.hpp"
#include "device/timing_kernels.hpp"
#include "measure/clock_watch.hpp"
#include "measure/sampling.hpp"

namespace warpgauge::detail {

struct SamplePlan {
  /// Must have run once: loading a kernel waits for the device, and so for the hold.
  Work work;
  /// Untimed, before each sample's flush. `last` is true for the round's last sample.
  std::function<void(bool last)> prepare;
  Cache cache = Cache::cold;
  /// Keeps the stream held for this long after queueing.
  std::chrono::microseconds linger{0};
};

class RoundTimer {
 public:
  explicit RoundTimer(const DeviceInfo& device);

  /// Loads the card until its clock is steady, unless it did so a moment ago.
  void warm_up(double min_seconds = 0);
  Round run(const SamplePlan& plan, std::size_t samples, bool held);
  void flush_cache();

 private:
  struct Mailbox {
    HoldSignals hold;
    ClockReading clock;
  };

  struct SampleEvents {
    Event control_start = make_event();
    Event control_stop = make_event();
    Event work_start = make_event();
    Event work_stop = make_event();
  };

  [[nodiscard]] Mailbox& mailbox() const { return *static_cast<Mailbox*>(mailbox_.get()); }
  /// Returns the host seconds spent in the work.
  double queue_sample(const SamplePlan& plan, const SampleEvents& events, bool last);
  ClockSample read_clock(std::chrono::microseconds duration);

  int multiprocessors_;
  std::size_t flush_bytes_;
  DeviceMemory flush_memory_;
  PinnedMemory mailbox_;
  std::vector<SampleEvents> events_;
  ClockWatch clock_;
  std::chrono::steady_clock::time_point warm_until_;
  bool contended_ = false;
  std::size_t cold_samples_ = 0;
};

}  // namespace warpgauge::detail
