// One process's turn on one card.
#pragma once

#include <functional>
#include <memory>

#include "common/json.hpp"
#include "measure/backend.hpp"
#include "results/row.hpp"
#include "runner/channel.hpp"

namespace warpgauge::detail {

class Worker {
 public:
  virtual ~Worker() = default;

  /// Waits for the card and opens it, calling `on_wait` if another run has it. Returns the card's
  /// context fields. Throws NoGpuError.
  virtual Json start(const std::function<void()>& on_wait) = 0;
  /// A fault gives a failed row, and may leave the worker unusable.
  virtual Row measure(const Configuration& configuration, const RunSettings& settings) = 0;
  [[nodiscard]] virtual bool usable() const = 0;
};

/// Measures in this process. Throws NoGpuError.
std::unique_ptr<Worker> make_local_worker(int device, std::unique_ptr<Backend> backend,
                                          Listener listener = {});

/// Measures in a child, which calls serve_measurements(). The child loads the driver at once, but
/// leaves the card alone until start().
std::unique_ptr<Worker> make_remote_worker(int device, double timeout_seconds);

/// Starts the child of the next make_remote_worker(), so that it loads while another measures.
void start_spare_worker(int device);
void end_spare_worker();

/// Answers a remote worker's `first` request and those after it, until it hangs up.
void serve_measurements(Channel& channel, const Json& first, std::unique_ptr<Backend> backend);

}  // namespace warpgauge::detail
