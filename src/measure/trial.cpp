#include "measure/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/stopwatch.hpp"
#include "device/energy.hpp"
#include "device/profiler_range.hpp"
#include "device/tracing.hpp"
#include "measure/digests.hpp"
#include "measure/host_time.hpp"
#include "measure/input_check.hpp"
#include "measure/stray_work.hpp"
#include "measure/traced_trial.hpp"

namespace warpgauge::detail {
namespace {

// Five processes of this many catch a race that strikes one launch in 50 in 98% of runs.
constexpr std::size_t kCheckedLaunches = 40;
constexpr double kExtraChecksSeconds = 0.01;
// For work that is known to be right, and with the timed launches counted in.
constexpr double kLaterChecksSeconds = 0.005;
// Work of this length loses too little to empty caches to be worth launching several times more.
constexpr double kLongWorkUs = 1000;
// The L2 cache takes about a dozen launches to settle on data that nearly fills it.
constexpr double kMostLeadInLaunches = 12;
constexpr double kHotLeadInUs = 500;
// Power limits act within this time, so a sustained round follows at least this much work.
constexpr double kKeepBusySeconds = 0.05;
constexpr double kNotableSlowdown = 0.03;
// Ten steps of the energy counter.
constexpr double kShortestEnergySeconds = 1;

class Trial {
 public:
  Trial(CaseState& state, Rig& rig)
      : state_(state),
        settings_(state.settings),
        timer_(rig.timer),
        gpu_uuid_(rig.gpu_uuid),
        verifier_(state, rig.tallies) {
    plan_.cache = settings_.cache;
    plan_.work = [&state](gpu::Stream stream) { state.queue_work(stream); };
    plan_.reset = [&state](gpu::Stream stream) { state.queue_reset(stream); };
  }

  Timing profile() {
    verifier_.poison(timed_stream());
    wait_for_device("the poison");
    SamplePlan marked = plan_;
    marked.work = [this](gpu::Stream stream) {
      const ProfilerRange range("warpgauge work");  // lets a profiler leave out our own kernels
      plan_.work(stream);
    };
    const Round round = timer_.run(marked, 1, false);
    wait_for_device("the launch");
    require_right();
    return summarize({round}, false, Timer::events);
  }

  /// Call it after profile(), which has loaded the kernels.
  void trace() {
    Outcome& outcome = state_.outcome;
    if (settings_.time_by_trace) outcome.timing = time_by_trace(state_, plan_, timer_);
    trace_operations(state_, plan_, timer_);
    if (settings_.find_stray_work) outcome.stray_us = stray_us_by_trace(plan_, timer_);
  }

  /// Also loads every kernel that a round will launch.
  void check_first_launch() {
    const Phase phase("checking");
    const bool had_other_inputs = settings_.other_inputs == OtherInputs::first;
    if (had_other_inputs && !state_.launched) launch_unchecked(state_);
    verifier_.poison(timed_stream());
    state_.memory_watch.begin();
    SamplePlan first = plan_;
    first.reset = [this](gpu::Stream stream) {
      plan_.reset(stream);
      remember_inputs(state_);
    };
    first_launch_ = launch_alone(first);
    if (const std::string overrun = state_.memory_watch.end(); !overrun.empty())
      throw WrongOutput(overrun);
    require_right(had_other_inputs ? "; an earlier launch had other inputs, and the work may have "
                                     "remembered its result"
                                   : "");
    state_.was_right = true;
    digest_unchecked_buffers(state_);
    if (!settings_.known_right) note_changed_inputs(state_);
    verifier_.change_poison();
    check_on_other_inputs(state_, verifier_);
  }

  Timing measure() {
    timer_.warm_up(settings_.min_warm_up_seconds);
    plan_.timer = settings_.timer;
    state_.outcome.may_stray = state_.has_callable;
    if (plan_.timer == Timer::graph) {
      // A graph replays what a callable queued, without whatever else the callable does. That shows
      // in the first one. Its capture finds launches on other streams by itself.
      if (state_.has_callable || !state_.resets.empty()) state_.doubt(Doubt::graph_timer);
      if (state_.sets_up_each_stream) timer_.rehearse_capture(plan_);
    } else if (state_.has_callable) {
      cover_other_streams(plan_, first_launch_, timer_);
    }
    check_timed_launches();
    Timing timing = sample_over_placements();
    check_more_launches(timing);
    if (settings_.sustained_seconds > 0) timing = sample_sustained(timing);
    if (timing.held && !settings_.limits.dry_run) time_host(state_, timing);
    const Phase checking("checking");
    require_no_overrun();
    note_changed_inputs(state_);
    for (Region* region : state_.regions()) region->open_to_peers();
    return timing;
  }

 private:
  // A check between hot samples would push their data out of the cache.
  void check_timed_launches() {
    const Step check = [this](gpu::Stream stream) { verifier_.queue_check(stream); };
    if (plan_.cache == Cache::cold) {
      plan_.before_sample = [this](gpu::Stream stream) { verifier_.poison(stream); };
      plan_.after_sample = check;
    } else {
      plan_.after_round = check;
    }
  }

  Timing sample_over_placements() {
    Placement& placement = state_.store.placement();
    const std::size_t places = placement.places_for(state_.regions());
    // A callable may queue something else each time.
    const bool repeats = !state_.has_callable && state_.resets.empty();
    bool piloted = false;
    std::size_t last_samples = 0;

    const auto run_round = [&](std::size_t samples, bool held) {
      const Stopwatch stopwatch;
      if (piloted && places > 1) placement.move(state_.regions(), places);
      Round round = timer_.run(plan_, samples, held, repeats && samples == last_samples);
      round.wall_seconds = stopwatch.seconds();
      if (!round.may_persist) state_.may_persist = false;
      if (piloted) last_samples = samples;
      if (!round.hold_expired && !std::exchange(piloted, true)) {
        state_.doubt(Doubt::none);
        plan_.lead_in_launches = lead_in_launches(round.gross_us.front());
      }
      return round;
    };
    Timing timing = take_samples(run_round, settings_.limits, plan_.timer);
    timing.placements = places > 1 ? timing.rounds.size() : 1;
    return timing;
  }

  [[nodiscard]] std::size_t lead_in_launches(double work_us) const {
    if (plan_.cache == Cache::cold) return work_us > kLongWorkUs ? 0 : 1;
    return static_cast<std::size_t>(std::clamp(kHotLeadInUs / work_us, 1.0, kMostLeadInLaunches));
  }

  /// Makes up the number of checked launches with untimed ones, as far as they are quick.
  void check_more_launches(const Timing& timing) {
    if (state_.expectations.empty()) return;
    const Phase phase("checking");
    const std::size_t done = require_right_when_timed();
    if (settings_.limits.dry_run || timing.rounds.size() == 1) return;
    const std::size_t wanted =
        settings_.check_thoroughly ? 10 * kCheckedLaunches : kCheckedLaunches;
    double seconds = settings_.known_right ? kLaterChecksSeconds : kExtraChecksSeconds;
    if (settings_.check_thoroughly) seconds = 10 * kExtraChecksSeconds;
    auto affordable = static_cast<std::size_t>(1e6 * seconds / timing.gross_us);
    if (settings_.known_right) affordable -= std::min(affordable, done);
    // A hot round's own check has no poison before it.
    const std::size_t least = plan_.cache == Cache::hot ? 1 : 0;
    const std::size_t more = std::max(least, std::min(wanted - std::min(wanted, done), affordable));
    for (std::size_t i = 0; i < more; ++i) {
      verifier_.poison(timed_stream());
      plan_.reset(timed_stream());
      plan_.work(timed_stream());
      verifier_.queue_check(timed_stream());
    }
    if (more != 0) require_right_when_timed();
  }

  /// Returns the number of launches.
  std::size_t keep_busy(double seconds, double work_us) {
    const auto batch = static_cast<std::size_t>(std::ceil(1e6 * kKeepBusySeconds / work_us));
    std::size_t launches = 0;
    for (const Stopwatch stopwatch; stopwatch.seconds() < seconds; launches += batch) {
      for (std::size_t i = 0; i < batch; ++i) {
        plan_.reset(timed_stream());
        plan_.work(timed_stream());
      }
      wait_for(timed_stream(), "a sustained launch");
    }
    return launches;
  }

  /// Returns the energy for each launch, or 0 if it cannot be measured.
  double sustain(double work_us) {
    const TimeoutPause pause(state_.listener.pause_timeout);
    const double seconds = settings_.sustained_seconds;
    const auto before = seconds >= kShortestEnergySeconds ? joules_so_far(gpu_uuid_) : std::nullopt;
    const std::size_t launches = keep_busy(seconds, work_us);
    const auto after = before ? joules_so_far(gpu_uuid_) : std::nullopt;
    return before && after ? (*after - *before) / static_cast<double>(launches) : 0;
  }

  /// Buffers stay, and outputs go unchecked, since either would give the card a rest.
  Timing sample_sustained(const Timing& burst) {
    const SamplePlan plan{plan_.work, plan_.cache, plan_.timer, plan_.reset};
    const double energy_j = sustain(burst.gross_us);
    Timing timing = take_samples(
        [&](std::size_t samples, bool held) {
          keep_busy(kKeepBusySeconds / 2, burst.gross_us);
          return timer_.run(plan, samples, held);
        },
        settings_.limits, plan.timer);
    timing.burst_us = burst.net_us;
    timing.energy_j = energy_j;
    if (!burst.below_resolution && std::abs(timing.net_us / burst.net_us - 1) > kNotableSlowdown) {
      state_.outcome.warnings.push_back(
          fmt::format("the work takes {:.4g} µs at {} MHz when sustained, and {:.4g} µs at {} MHz "
                      "in a short burst",
                      timing.net_us, timing.sm_clock_mhz, burst.net_us, burst.sm_clock_mhz));
    }
    return timing;
  }

  void require_no_overrun() const {
    const std::string overrun = verifier_.find_overrun();
    if (!overrun.empty()) throw WrongOutput(overrun);
  }

  void require_right(const char* hint = "") {
    require_no_overrun();
    verifier_.queue_check(timed_stream());
    const Mistake mistake = verifier_.collect();
    if (!mistake.text.empty()) throw WrongOutput("wrong output: " + mistake.text + hint);
  }

  /// Returns the number of launches that were checked.
  std::size_t require_right_when_timed() {
    const Mistake mistake = verifier_.collect();
    if (mistake.text.empty()) return mistake.launches;
    verifier_.poison(timed_stream());
    launch_alone(plan_);
    verifier_.queue_check(timed_stream());
    const char* cause = "state carries over between launches; use zeroed(), inout() or reset()";
    if (verifier_.collect().text.empty()) {
      cause = state_.has_callable ? "the work has a race, or runs on a non-blocking stream that "
                                    "does not join the given one and cannot be timed"
                                  : "the work has a race";
    }
    throw WrongOutput(fmt::format(
        "wrong output in {} of {} later launches: {}; the first launch was right, so {}",
        mistake.wrong_launches, mistake.launches, mistake.text, cause));
  }

  CaseState& state_;
  const RunSettings& settings_;
  RoundTimer& timer_;
  const std::string& gpu_uuid_;
  Verifier verifier_;
  SamplePlan plan_;
  LoneLaunch first_launch_;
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
  for (const Storage* buffer : state.buffers) {
    if (buffer->kind() == BufferKind::output && !state.is_checked(*buffer)) {
      state.outcome.warnings.push_back(
          fmt::format("buffer {} is an output without expect()", buffer->name()));
    }
  }
}

}  // namespace

void run_trial(const Body& body, CaseState& state, Rig& rig) {
  const RunSettings& settings = state.settings;
  const unsigned long long graphs = rig.carry_over.count_graphs();
  if (settings.trace) start_tracing();
  state.unchecked = settings.trace;
  {
    const Phase phase("inputs");
    Case described(state);
    body(described);
  }
  state.add_buffers_to_inputs();
  if (state.steps.empty()) throw std::invalid_argument("the body calls neither launch() nor run()");
  if (!state.unchecked) warn_of_unchecked_outputs(state);
  Outcome& outcome = state.outcome;
  outcome.amounts.bytes = state.declared_bytes.value_or(buffer_traffic(state));

  Trial trial(state, rig);
  const bool timed = !settings.profile && !settings.trace;
  if (!timed) {
    outcome.timing = trial.profile();
    if (settings.trace) trial.trace();
  } else {
    trial.check_first_launch();
  }
  // A graph holds this configuration's launches, and once() would hand it to the next one.
  if (state.kept_objects != 0 && rig.carry_over.count_graphs() != graphs + 1) {
    state.store_spoiled = true;
  }
  if (timed) {
    outcome.timing = trial.measure();
    // Plain launches have none.
    outcome.costs = state.has_callable ? state.pooled_memory : Costs();
    outcome.untraced_costs = state.pooled_memory.has_value();
  }
  if (!state.expectations.empty()) outcome.verification = Verification::passed;
}

}  // namespace warpgauge::detail
