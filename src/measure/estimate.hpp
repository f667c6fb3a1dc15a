// What rounds of samples amount to. Nothing here touches a GPU.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace warpgauge::detail {

/// Raised by any change that shifts reported times. Comparisons across methods are made coarsely.
constexpr int kTimingMethod = 2;
/// What CUDA promises of an event.
constexpr double kTimerResolutionUs = 0.5;
/// A clock that ticks more slowly than this is coarse: a sample says little until it is averaged
/// with others that began elsewhere in a tick.
constexpr double kFineTickUs = 0.25;

/// Nobody asks for `trace`. It times work that blocks the host, by its kernels and copies alone.
enum class Timer { events, graph, trace };

struct Round {
  std::vector<double> gross_us;
  std::vector<double> control_us;
  /// The smallest step of the GPU's timer.
  double tick_us = 0;
  /// The hold gave up before its release, so the samples include waiting for the host.
  bool hold_expired = false;
  double sm_clock_mhz = 0;
  bool throttled = false;
  bool contended = false;
  /// A launch may have asked for lines that persist in L2. Only a graph can show that none did.
  bool may_persist = true;
  /// Host time to queue the work once.
  double queue_us = 0;
  double wall_seconds = 0;
};

struct RoundSummary {
  std::size_t samples = 0;
  double net_us = 0;
  long sm_clock_mhz = 0;
  bool throttled = false;
  bool contended = false;
};

struct Timing {
  std::vector<RoundSummary> rounds;
  Timer timer = Timer::events;
  bool held = true;
  std::size_t samples = 0;
  /// On how many sets of pages the buffers were timed.
  std::size_t placements = 1;
  double tick_us = 0;
  double gross_us = 0;
  double control_us = 0;
  /// Of a typical launch. Above zero, even below the resolution.
  double net_us = 0;
  /// The net time with stalled launches counted in, but for the slowest one in 32.
  double mean_us = 0;
  /// The net time in a short burst, where `net_us` is the sustained one.
  std::optional<double> burst_us;
  /// What the whole card used for each launch of sustained work. 0 if it was not measured.
  double energy_j = 0;
  /// The net time of each sample, in rising order. It is in no file.
  std::vector<double> launches_us;
  double spread_us = 0;
  bool below_resolution = false;
  double queue_us = 0;
  /// The host's time for one call, without its waits for the GPU.
  std::optional<double> host_us;
  /// The same for an empty launch between those calls, which shows how fast the host was.
  std::optional<double> host_control_us;
  /// What a loop of calls would take for each, where the host sets its pace.
  std::optional<double> loop_us;
  long sm_clock_mhz = 0;
  int throttled_rounds = 0;
  int contended_rounds = 0;
};

/// A mean that outliers hardly move. Unlike a median, it is not drawn to the timer's nearest tick.
double typical_us(const std::vector<double>& samples_us, double tick_us, Timer timer);
double net_us(const Round& round, Timer timer);
Timing summarize(const std::vector<Round>& rounds, bool held, Timer timer);

}  // namespace warpgauge::detail
