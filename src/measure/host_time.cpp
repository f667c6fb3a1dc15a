#include "measure/host_time.hpp"

#include <algorithm>
#include <vector>

#include "device/timing_kernels.hpp"
#include "device/tracing.hpp"

namespace warpgauge::detail {
namespace {

constexpr std::size_t kMostCalls = 32;
// The first call finds the host's caches cold.
constexpr std::size_t kLeastCalls = 3;
// Calls stop at the first of these once there are enough, and at the second in any case.
constexpr double kBudgetUs = 1000;
constexpr double kCapUs = 20'000;

/// The first launch brings the driver's code back into the host's caches.
double time_control_us() {
  queue_empty(timed_stream());
  const Stopwatch stopwatch;
  queue_empty(timed_stream());
  return 1e6 * stopwatch.seconds();
}

/// Whatever else the host does only ever adds to a call.
double undisturbed_us(std::vector<double> calls_us) {
  std::sort(calls_us.begin(), calls_us.end());
  return calls_us[calls_us.size() / 4];
}

}  // namespace

void time_host(CaseState& state, Timing& timing) {
  const Phase phase("host");
  std::vector<double> calls_us;
  std::vector<double> controls_us;
  double spent_us = 0;
  do {
    state.queue_reset(timed_stream());
    const double waited_before_us = traced_waiting_us();
    const double call_us = state.time_queueing_us(timed_stream());
    calls_us.push_back(std::max(call_us - (traced_waiting_us() - waited_before_us), 0.0));
    controls_us.push_back(time_control_us());
    spent_us += timing.net_us;
  } while (calls_us.size() < kMostCalls &&
           spent_us < (calls_us.size() < kLeastCalls ? kCapUs : kBudgetUs));
  wait_for_device("the launch");
  timing.host_us = undisturbed_us(calls_us);
  timing.host_control_us = undisturbed_us(controls_us);
  if (*timing.host_us > timing.net_us) timing.loop_us = timing.host_us;
}

}  // namespace warpgauge::detail
