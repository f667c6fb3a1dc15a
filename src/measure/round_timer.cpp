#include "measure/round_timer.hpp"

#include <thread>

#include "common/stopwatch.hpp"

namespace warpgauge::detail {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

// Contexts share a card in slices of a millisecond or two, so a probe must outlast one.
constexpr microseconds kWarmUpProbe{3000};
constexpr microseconds kRoundProbe{20};
constexpr std::uint64_t kForeignGapNs = 300'000;
constexpr milliseconds kStaysWarm{250};

// After a flush, a launch's cost depends on its number in the stream, modulo 4, by about 1 µs on
// Hopper. With four launches a sample, one bracket would get the same share every time. One extra
// launch every four samples puts each bracket in each position equally often over 16 samples,
// however many launches a sample has.
constexpr std::size_t kLaunchPeriod = 4;

/// Holds the timed stream while it lives, so that an exception releases it too.
class Hold {
 public:
  Hold(HoldSignals& signals, bool engage) : signals_(signals) {
    signals_.progress = 0;
    signals_.expired = 0;
    signals_.longest_gap_ns = 0;
    if (engage) queue_hold(&signals_);
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { signals_.progress = HoldSignals::kRelease; }

  void report_progress() { signals_.progress = signals_.progress + 1; }

 private:
  HoldSignals& signals_;
};

void record(const Event& event) {
  WARPGAUGE_CHECK(cudaEventRecord(event.get(), timed_stream()));
}

double microseconds_between(const Event& start, const Event& stop) {
  float elapsed_ms = 0;
  WARPGAUGE_CHECK(cudaEventElapsedTime(&elapsed_ms, start.get(), stop.get()));
  return elapsed_ms * 1e3;
}

}  // namespace

RoundTimer::RoundTimer(const DeviceInfo& device)
    : multiprocessors_(device.properties.multiProcessorCount),
      flush_bytes_(2 * static_cast<std::size_t>(device.properties.l2CacheSize)),
      flush_memory_(allocate_device(flush_bytes_)),
      mailbox_(allocate_pinned(sizeof(Mailbox))),
      clock_(device.max_sm_clock_mhz) {
  WARPGAUGE_CHECK(cudaMemsetAsync(flush_memory_.get(), 0, flush_bytes_, timed_stream()));
  // Each kernel runs once now, so that none is loaded against a held stream.
  {
    const Hold hold(mailbox().hold, true);
  }
  queue_empty();
  flush_cache();
  read_clock(kRoundProbe);
}

void RoundTimer::flush_cache() {
  // By reading: a memset would leave dirty lines, whose write-back the work would pay for.
  queue_read(flush_memory_.get(), flush_bytes_, multiprocessors_);
}

ClockSample RoundTimer::read_clock(microseconds duration) {
  const Stopwatch stopwatch;
  ClockReading& reading = mailbox().clock;
  queue_clock_probe(&reading, std::chrono::nanoseconds(duration).count());
  check(cudaStreamSynchronize(timed_stream()), "a timed launch");
  return {1e3 * static_cast<double>(reading.cycles) / static_cast<double>(reading.nanoseconds),
          stopwatch.seconds(), reading.longest_gap_ns > kForeignGapNs};
}

void RoundTimer::warm_up(double min_seconds) {
  if (min_seconds == 0 && std::chrono::steady_clock::now() < warm_until_) return;
  contended_ = clock_.warm_up(
      [this] {
        for (int i = 0; i < 8; ++i) flush_cache();
        return read_clock(kWarmUpProbe);
      },
      min_seconds);
  warm_until_ = std::chrono::steady_clock::now() + kStaysWarm;
}

double RoundTimer::queue_sample(const SamplePlan& plan, const SampleEvents& events, bool last) {
  if (plan.prepare) plan.prepare(last);
  if (plan.cache == Cache::cold) flush_cache();
  record(events.control_start);
  queue_empty();
  record(events.control_stop);
  record(events.work_start);
  const Stopwatch stopwatch;
  plan.work(timed_stream());
  const double seconds = stopwatch.seconds();
  record(events.work_stop);
  return seconds;
}

Round RoundTimer::run(const SamplePlan& plan, std::size_t samples, bool held) {
  if (events_.size() < samples) events_.resize(samples);
  const Stopwatch stopwatch;
  HoldSignals& signals = mailbox().hold;
  double queue_seconds = 0;
  {
    Hold hold(signals, held);
    for (std::size_t i = 0; i < samples && signals.expired == 0; ++i) {
      if (plan.cache == Cache::cold && ++cold_samples_ % kLaunchPeriod == 0) queue_empty();
      queue_seconds += queue_sample(plan, events_[i], i + 1 == samples);
      hold.report_progress();
    }
    if (held) std::this_thread::sleep_for(plan.linger);
  }
  const ClockSample clock = read_clock(kRoundProbe);

  Round round;
  round.hold_expired = signals.expired != 0;
  if (round.hold_expired) return round;
  for (std::size_t i = 0; i < samples; ++i) {
    const SampleEvents& events = events_[i];
    round.control_us.push_back(microseconds_between(events.control_start, events.control_stop));
    round.gross_us.push_back(microseconds_between(events.work_start, events.work_stop));
  }
  round.sm_clock_mhz = clock.mhz;
  round.throttled = clock_.throttled(clock.mhz);
  round.contended = contended_ || clock.contended || signals.longest_gap_ns > kForeignGapNs;
  round.queue_us = 1e6 * queue_seconds / static_cast<double>(samples);
  round.wall_seconds = stopwatch.seconds();
  return round;
}

}  // namespace warpgauge::detail
