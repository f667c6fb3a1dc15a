// The boundary between the runner and the GPU.
#pragma once

#include <functional>
#include <memory>

#include "device/device_info.hpp"
#include "measure/outcome.hpp"
#include "sweep/configuration.hpp"

namespace warpgauge::detail {

struct RunSettings {
  Cache cache = Cache::cold;
  SamplingLimits limits;
  double min_warm_up_seconds = 0;
  /// One unheld launch, for profilers.
  bool profile = false;
};

/// Called with true when making an input or a reference begins, and with false when it ends: that
/// time is outside the time-out.
using PauseTimeout = std::function<void(bool paused)>;

class Backend {
 public:
  virtual ~Backend() = default;

  /// Leaves the card alone, since it may be another run's turn. Throws NoGpuError.
  virtual DeviceInfo identify(int device) = 0;
  /// Starts using the card that was identified. Throws NoGpuError.
  virtual void open() = 0;
  /// Reports every fault in the outcome.
  virtual Outcome run(const Configuration& configuration, const RunSettings& settings,
                      const PauseTimeout& pause_timeout) = 0;
};

using BackendFactory = std::function<std::unique_ptr<Backend>()>;

std::unique_ptr<Backend> make_cuda_backend();

}  // namespace warpgauge::detail
