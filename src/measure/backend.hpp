// The boundary between the runner and the GPU.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "device/device_info.hpp"
#include "measure/outcome.hpp"
#include "sweep/configuration.hpp"

namespace warpgauge::detail {

/// When the work is launched on other input values, to see that its output follows them.
enum class OtherInputs {
  never,
  /// After the first launch. The output must change.
  second,
  /// Ahead of all others, so that work that remembers a result is wrong from then on.
  first
};

struct RunSettings {
  Cache cache = Cache::cold;
  Timer timer = Timer::events;
  /// The run uses the graph timer, and can start another process where this one would distort it.
  bool watch_graphs = false;
  SamplingLimits limits;
  /// Runs the work back to back for this long before timing it. 0 for a short burst.
  double sustained_seconds = 0;
  /// Buffers are plain allocations, and stay where they are.
  bool plain_buffers = false;
  /// Checks ten times as many launches.
  bool check_thoroughly = false;
  /// An earlier process has checked it in full, so the timed launches count as its extra checks.
  bool known_right = false;
  /// The path of the Shelf on which workers leave slow references. Empty for none.
  std::string shelf;
  OtherInputs other_inputs = OtherInputs::second;
  double min_warm_up_seconds = 0;
  /// One unheld launch, for profilers.
  bool profile = false;
  /// Like `profile`, but it checks nothing, and records the work's operations.
  bool trace = false;
  /// A trace also looks for work that the timers miss.
  bool find_stray_work = false;
  /// A trace also times the work.
  bool time_by_trace = false;
  /// Asks a framework's allocator what the work takes, as a trace does.
  bool count_memory = false;
};

/// Called with true when making an input or a reference begins, and with false when it ends: that
/// time is outside the time-out.
using PauseTimeout = std::function<void(bool paused)>;

/// Stops the time-out while it lives.
class TimeoutPause {
 public:
  explicit TimeoutPause(const PauseTimeout& pause) : pause_(pause) { pause_(true); }
  TimeoutPause(const TimeoutPause&) = delete;
  TimeoutPause& operator=(const TimeoutPause&) = delete;
  ~TimeoutPause() { pause_(false); }

 private:
  const PauseTimeout& pause_;
};

/// What a supervisor must know of a configuration that never ends, or ends its process.
struct Listener {
  PauseTimeout pause_timeout = [](bool /*paused*/) {};
  /// Called with the doubt that a failure would have from now on.
  std::function<void(Doubt)> doubt = [](Doubt /*doubt*/) {};
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Leaves the card alone, since it may be another run's turn. Throws NoGpuError.
  virtual DeviceInfo identify(int device) = 0;
  /// Starts using the card that was identified. Throws NoGpuError, or WrongBuild.
  virtual void open() = 0;
  /// Reports every fault in the outcome.
  virtual Outcome run(const Configuration& configuration, const RunSettings& settings,
                      const Listener& listener) = 0;
};

using BackendFactory = std::function<std::unique_ptr<Backend>()>;

std::unique_ptr<Backend> make_gpu_backend();

}  // namespace warpgauge::detail
