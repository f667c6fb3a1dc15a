#include "measure/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/stopwatch.hpp"

namespace warpgauge::detail {
namespace {

class Trial {
 public:
  Trial(CaseState& state, const RunSettings& settings, RoundTimer& timer, Verifier& verifier)
      : state_(state), settings_(settings), timer_(timer), verifier_(verifier) {
    verifier_.choose_poison(true);
    plan_.cache = settings.cache;
    plan_.work = [&state](cudaStream_t stream) {
      for (const Work& step : state.steps) step(stream);
    };
    plan_.prepare = [this](bool last) {
      for (const Storage* buffer : state_.buffers) buffer->restore();
      if (last) verifier_.poison(state_);
      for (const Work& reset : state_.resets) reset(timed_stream());
    };
  }

  Timing profile() {
    WARPGAUGE_CHECK(cudaDeviceSynchronize());
    Round round = timer_.run(plan_, 1, false);
    check(cudaDeviceSynchronize(), "the launch");
    require_right("wrong output");
    return summarize({std::move(round)}, false);
  }

  Timing measure() {
    const double first_seconds = launch_alone();
    require_right("wrong output");
    verifier_.choose_poison(false);
    timer_.warm_up(settings_.min_warm_up_seconds);

    // Work on a stream that the timer does not wait for ignores the hold. Given time to finish,
    // it is overwritten by the poison queued behind the hold, and the check below notices.
    constexpr double kLongestLingerSeconds = 0.01;
    plan_.linger = std::chrono::microseconds(
        state_.has_callable ? static_cast<int>(1e6 * std::min(first_seconds, kLongestLingerSeconds))
                            : 0);
    bool checked = false;
    Timing timing = take_samples(
        [&](std::size_t samples, bool held) {
          Round round = timer_.run(plan_, samples, held);
          if (!round.hold_expired && !std::exchange(checked, true)) require_right_when_timed();
          plan_.linger = {};
          return round;
        },
        settings_.limits);
    require_right_when_timed();
    return timing;
  }

 private:
  /// With the whole device idle before and after. Returns the seconds that the work took.
  double launch_alone() {
    plan_.prepare(true);
    check(cudaDeviceSynchronize(), "the reset");
    const Stopwatch stopwatch;
    plan_.work(timed_stream());
    check(cudaDeviceSynchronize(), "the launch");
    return stopwatch.seconds();
  }

  void require_right(const char* verdict) {
    const std::string mistake = verifier_.find_mistake(state_);
    if (!mistake.empty()) throw WrongOutput(fmt::format("{}: {}", verdict, mistake));
  }

  void require_right_when_timed() {
    const std::string mistake = verifier_.find_mistake(state_);
    if (mistake.empty()) return;
    launch_alone();
    const char* cause = "state carries over between launches; use zeroed(), inout() or reset()";
    if (verifier_.find_mistake(state_).empty()) {
      cause = state_.has_callable ? "the work has a race, or runs on a non-blocking stream that "
                                    "does not join the given one and cannot be timed"
                                  : "the work has a race";
    }
    throw WrongOutput(fmt::format("wrong output when timed: {}; the first launch was right, so {}",
                                  mistake, cause));
  }

  CaseState& state_;
  const RunSettings& settings_;
  RoundTimer& timer_;
  Verifier& verifier_;
  SamplePlan plan_;
};

double buffer_traffic(const CaseState& state) {
  double bytes = 0;
  for (const Storage* buffer : state.buffers) {
    if (buffer->kind() == BufferKind::scratch) continue;
    bytes += static_cast<double>(buffer->bytes()) * (buffer->kind() == BufferKind::inout ? 2 : 1);
  }
  return bytes;
}

void warn_of_unchecked_outputs(const CaseState& state) {
  for (std::size_t i = 0; i < state.buffers.size(); ++i) {
    const Storage* buffer = state.buffers[i];
    if (buffer->kind() == BufferKind::output &&
        std::none_of(state.expectations.begin(), state.expectations.end(),
                     [&](const Expectation& e) { return e.result == buffer; })) {
      state.outcome.warnings.push_back(
          fmt::format("buffer {} is an output without expect()", i + 1));
    }
  }
}

}  // namespace

void run_trial(CaseState& state, const RunSettings& settings, RoundTimer& timer,
               Verifier& verifier) {
  if (state.steps.empty()) throw std::invalid_argument("the body calls neither launch() nor run()");
  warn_of_unchecked_outputs(state);
  Outcome& outcome = state.outcome;
  outcome.amounts.bytes = state.declared_bytes.value_or(buffer_traffic(state));
  Trial trial(state, settings, timer, verifier);
  outcome.timing = settings.profile ? trial.profile() : trial.measure();
  if (!state.expectations.empty()) outcome.verification = Verification::passed;
}

}  // namespace warpgauge::detail
