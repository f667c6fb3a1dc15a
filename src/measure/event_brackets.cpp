#include <cmath>
#include <vector>

#include "common/stopwatch.hpp"
#include "device/coarse_clock.hpp"
#include "device/platform.hpp"
#include "device/resources.hpp"
#include "device/timing_kernels.hpp"
#include "measure/brackets.hpp"

namespace warpgauge::detail {
namespace {

// After a flush, a launch's cost depends on its number in the stream, modulo 4, by about 1 µs on
// Hopper. With four launches a sample, one bracket would get the same share every time. One extra
// launch every two samples puts each bracket in each position equally often over eight samples,
// however many launches a sample has.
constexpr std::size_t kSamplesPerExtraLaunch = 2;
// The last launches in the queue cost about 0.6 µs less, so none of them may be a timed one.
constexpr int kTrailingLaunches = 24;

struct SampleEvents {
  Event control_start = make_event();
  Event control_stop = make_event();
  Event work_start = make_event();
  Event work_stop = make_event();
};

void record(const Event& event) {
  detail::record(event.get(), timed_stream());
}

class EventBrackets : public Brackets {
 public:
  void rehearse(const Step& step) override { step(timed_stream()); }

  void prepare(const RoundScript& script, bool /*same_as_last*/) override {
    if (events_.size() < script.samples) events_.resize(script.samples);
  }

  void queue(const RoundScript& script, const std::function<bool()>& go_on) override {
    queue_seconds_ = 0;
    script.begin(timed_stream());
    if (tick_edge_) record(tick_edge_);
    script.shift_phase(timed_stream());
    for (std::size_t i = 0; i < script.samples && go_on(); ++i) {
      if (++samples_so_far_ % kSamplesPerExtraLaunch == 0) queue_empty(timed_stream());
      script.before(timed_stream());
      record(events_[i].control_start);
      queue_empty(timed_stream());
      record(events_[i].control_stop);
      record(events_[i].work_start);
      const Stopwatch stopwatch;
      script.work(timed_stream());
      queue_seconds_ += stopwatch.seconds();
      record(events_[i].work_stop);
      script.after(timed_stream());
    }
    for (int i = 0; script.samples > 1 && i < kTrailingLaunches; ++i) queue_empty(timed_stream());
    script.end(timed_stream());
  }

  void read(Round& round, std::size_t samples) const override {
    for (std::size_t i = 0; i < samples; ++i) {
      const SampleEvents& events = events_[i];
      round.control_us.push_back(between(events.control_start, events.control_stop));
      round.gross_us.push_back(between(events.work_start, events.work_stop));
    }
    round.queue_us = 1e6 * queue_seconds_ / static_cast<double>(samples);
  }

 private:
  [[nodiscard]] double between(const Event& start, const Event& stop) const {
    if (!tick_edge_) return microseconds_between(start.get(), stop.get());
    const double tick_us = static_cast<double>(hidden_clock_bits() + 1) /
                           static_cast<double>(steady_ticks_per_microsecond());
    const auto ticks_until = [&](const Event& event) {
      return std::floor(microseconds_between(tick_edge_.get(), event.get()) / tick_us);
    };
    return tick_us * (ticks_until(stop) - ticks_until(start));
  }

  /// An event's clock cannot be masked, so a test's coarse ticks are counted from this one.
  Event tick_edge_ = hidden_clock_bits() != 0 ? make_event() : Event();
  std::vector<SampleEvents> events_;
  std::size_t samples_so_far_ = 0;
  double queue_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Brackets> make_event_brackets() {
  return std::make_unique<EventBrackets>();
}

}  // namespace warpgauge::detail
