#include "measure/round_timer.hpp"

#include <random>
#include <thread>
#include <utility>

#include "common/stopwatch.hpp"
#include "device/platform.hpp"

namespace warpgauge::detail {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

// Contexts share a card in slices of a millisecond or two, so a probe must outlast one.
constexpr microseconds kLongProbe{3000};
constexpr microseconds kShortProbe{20};
constexpr microseconds kForeignGap{300};
constexpr milliseconds kStaysWarm{250};

/// Holds the timed stream while it lives, so that an exception releases it too.
class Hold {
 public:
  Hold(HoldSignals& signals, bool engage) : signals_(signals) {
    signals_.progress = 0;
    signals_.expired = 0;
    signals_.longest_gap = 0;
    if (engage) queue_hold(&signals_, steady_ticks_per_microsecond(), timed_stream());
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { signals_.progress = HoldSignals::kRelease; }

  /// Tells the hold that the host is still queueing. False once it has given up.
  bool renew() {
    signals_.progress = signals_.progress + 1;
    return signals_.expired == 0;
  }

 private:
  HoldSignals& signals_;
};

std::uint64_t ticks_in(microseconds duration) {
  return duration.count() * steady_ticks_per_microsecond();
}

double microseconds_in(std::uint64_t ticks) {
  return static_cast<double>(ticks) / static_cast<double>(steady_ticks_per_microsecond());
}

}  // namespace

RoundTimer::RoundTimer(const DeviceInfo& device)
    : multiprocessors_(device.properties.multiProcessorCount),
      flush_bytes_(2 * device.cache_bytes),
      flush_memory_(allocate_device(flush_bytes_)),
      mailbox_(allocate_pinned(sizeof(Mailbox))),
      clock_(device.max_sm_clock_mhz) {
  queue_fill(flush_memory_.get(), 0, flush_bytes_, timed_stream());
  // Each kernel runs once now, so that none is loaded against a held stream.
  {
    const Hold hold(mailbox().hold, true);
  }
  queue_empty(timed_stream());
  queue_clock_mark(mailbox().marks.data(), multiprocessors_, timed_stream());
  wait_out_wipe();  // Learns the memory's pace before anything is freed.
  read_clock(kShortProbe);
  if (microseconds_in(mailbox().clock.step) > kFineTickUs) {
    const std::uint32_t first_phase = std::random_device()();
    phase_ = allocate_device(sizeof(first_phase));
    copy_to_device(phase_.get(), &first_phase, sizeof(first_phase));
    spread_over_tick(timed_stream());
  }
}

void RoundTimer::spread_over_tick(gpu::Stream stream) {
  if (phase_) queue_phase_shift(static_cast<std::uint32_t*>(phase_.get()), stream);
}

void RoundTimer::flush_cache(gpu::Stream stream) {
  // By reading: a memset would leave dirty lines, whose write-back the work would pay for.
  queue_read(flush_memory_.get(), flush_bytes_, multiprocessors_, stream);
}

ClockSample RoundTimer::read_clock(microseconds duration) {
  const Stopwatch stopwatch;
  ClockReading& reading = mailbox().clock;
  queue_clock_probe(&reading, ticks_in(duration), timed_stream());
  wait_for(timed_stream(), "a timed launch");
  return {static_cast<double>(reading.cycles) / microseconds_in(reading.ticks), stopwatch.seconds(),
          reading.longest_gap > ticks_in(kForeignGap)};
}

double RoundTimer::clock_during_round() {
  const auto [first, last] = mailbox().marks;
  if (first.cycles == 0 || last.cycles <= first.cycles) return read_clock(kShortProbe).mhz;
  return static_cast<double>(last.cycles - first.cycles) /
         microseconds_in(last.ticks - first.ticks);
}

void RoundTimer::warm_up(double min_seconds) {
  steady_clock_rate(min_seconds);
  wait_out_wipe();
}

void RoundTimer::wait_out_wipe() {
  wipe_.wait([this] {
    const Stopwatch stopwatch;
    // The first one writes dirty lines back, and lets the host get ahead.
    flush_cache(timed_stream());
    record(probe_start_.get(), timed_stream());
    flush_cache(timed_stream());
    flush_cache(timed_stream());
    record(probe_stop_.get(), timed_stream());
    wait_for(probe_stop_.get(), "a timed launch");
    return MemoryProbe{microseconds_between(probe_start_.get(), probe_stop_.get()),
                       stopwatch.seconds()};
  });
}

void RoundTimer::steady_clock_rate(double min_seconds) {
  if (std::exchange(throttled_, false)) {
    clock_.recover([this] { return read_clock(kLongProbe); });
  } else if (min_seconds == 0 && std::chrono::steady_clock::now() < warm_until_) {
    return;
  }
  contended_ = clock_.warm_up(
      [this] {
        for (int i = 0; i < 8; ++i) flush_cache(timed_stream());
        return read_clock(kLongProbe);
      },
      min_seconds);
  warm_until_ = std::chrono::steady_clock::now() + kStaysWarm;
}

RoundScript RoundTimer::script_for(const SamplePlan& plan, std::size_t samples) {
  const auto begin = [this, &plan](gpu::Stream stream) {
    for (std::size_t i = 0; i < plan.lead_in_launches; ++i) {
      plan.reset(stream);
      plan.work(stream);
    }
    queue_clock_mark(&mailbox().marks.front(), multiprocessors_, stream);
  };
  const auto before = [this, &plan](gpu::Stream stream) {
    plan.before_sample(stream);
    plan.reset(stream);
    if (plan.cache == Cache::cold) flush_cache(stream);
  };
  const auto shift = [this](gpu::Stream stream) { spread_over_tick(stream); };
  const auto end = [this, &plan](gpu::Stream stream) {
    queue_clock_mark(&mailbox().marks.back(), multiprocessors_, stream);
    plan.after_round(stream);
  };
  return {begin, shift, before, plan.work, plan.after_sample, end, samples};
}

Brackets& RoundTimer::brackets_for(Timer timer) {
  if (timer == Timer::graph && !graph_) graph_ = make_graph_brackets();
  return timer == Timer::graph ? *graph_ : *events_;
}

void RoundTimer::rehearse_capture(const SamplePlan& plan) {
  brackets_for(plan.timer).rehearse([&](gpu::Stream stream) {
    plan.reset(stream);
    plan.work(stream);
  });
  wait_for_device("the launch");
}

Round RoundTimer::run(const SamplePlan& plan, std::size_t samples, bool held, bool same_as_last) {
  const Stopwatch stopwatch;
  Brackets& brackets = brackets_for(plan.timer);
  const RoundScript script = script_for(plan, samples);
  brackets.prepare(script, same_as_last);
  HoldSignals& signals = mailbox().hold;
  mailbox().marks = {};
  {
    Hold hold(signals, held);
    brackets.queue(script, [&] { return hold.renew(); });
    if (held) std::this_thread::sleep_for(plan.linger);
  }
  wait_for(timed_stream(), "a timed launch");

  Round round;
  round.hold_expired = signals.expired != 0;
  if (round.hold_expired) return round;
  brackets.read(round, samples);
  round.tick_us = microseconds_in(mailbox().clock.step);
  round.sm_clock_mhz = clock_during_round();
  round.contended = contended_ || signals.longest_gap > ticks_in(kForeignGap);
  round.throttled = clock_.throttled(round.sm_clock_mhz);
  throttled_ = throttled_ || round.throttled;
  round.wall_seconds = stopwatch.seconds();
  return round;
}

}  // namespace warpgauge::detail
