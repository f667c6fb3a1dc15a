#include "measure/carry_over.hpp"

#include <warpgauge/cuda_error.hpp>

#include "device/capture.hpp"

namespace warpgauge::detail {

CarryOver::CarryOver() {
  const cudaError_t status = cudaDeviceGetLimit(&persisting_bytes_, cudaLimitPersistingL2CacheSize);
  persists_ = status != cudaErrorUnsupportedLimit;
  persists_ ? check(status, "cudaDeviceGetLimit") : forget(status);
}

unsigned long long CarryOver::count_graphs() const {
  return StreamCapture(stream_.get()).number();
}

bool CarryOver::reset_persisting_l2(bool by_launch) const {
  if (!persists_) return false;
  std::size_t bytes = 0;
  WARPGAUGE_CHECK(cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize));
  cudaStreamAttrValue policy{};
  WARPGAUGE_CHECK(
      cudaStreamGetAttribute(timed_stream(), cudaStreamAttributeAccessPolicyWindow, &policy));
  const bool had_window = policy.accessPolicyWindow.num_bytes != 0;
  if (had_window) {
    policy = {};
    WARPGAUGE_CHECK(
        cudaStreamSetAttribute(timed_stream(), cudaStreamAttributeAccessPolicyWindow, &policy));
  }
  // Only where it may be needed, since it counts as a stream for graphs_slowed().
  if (bytes != 0 && (had_window || by_launch || bytes != persisting_bytes_)) {
    WARPGAUGE_CHECK(cudaCtxResetPersistingL2Cache());
  }
  if (bytes != persisting_bytes_) {
    WARPGAUGE_CHECK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, persisting_bytes_));
  }
  return had_window || bytes != persisting_bytes_;
}

bool CarryOver::graphs_slowed(RoundTimer& timer, Timer next) {
  constexpr double kSlowedRatio = 1.2;
  if (first_graph_launch_us_ != 0 && next != Timer::graph) return false;
  timer.warm_up();
  Round round;
  try {
    round = timer.run({queue_empty, Cache::hot, Timer::graph}, kMostRoundSamples, true);
  } catch (const NotCapturable&) {
    return false;  // the configuration will meet the same, and report it
  }
  if (round.hold_expired) return false;
  const double launch_us = typical_us(round.control_us, round.tick_us, Timer::graph);
  if (first_graph_launch_us_ == 0) first_graph_launch_us_ = launch_us;
  // Eight samples of a coarse timer cannot tell.
  return launch_us > kSlowedRatio * first_graph_launch_us_ + round.tick_us;
}

}  // namespace warpgauge::detail
