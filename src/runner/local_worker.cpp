#include <algorithm>

#include "common/loaded_libraries.hpp"
#include "device/card_lock.hpp"
#include "device/profiler_range.hpp"
#include "results/descriptions.hpp"
#include "runner/child.hpp"
#include "runner/google_benchmark.hpp"
#include "runner/worker.hpp"

namespace warpgauge::detail {
namespace {

class LocalWorker : public Worker {
 public:
  LocalWorker(int device, std::unique_ptr<Backend> backend, Listener listener)
      : backend_(std::move(backend)),
        listener_(std::move(listener)),
        device_(backend_->identify(device)) {}

  Json start(const std::function<void()>& on_wait) override {
    turn_ = take_turn(device_.uuid, on_wait);
    backend_->open();
    return device_fields(device_);
  }

  Row measure(const Configuration& configuration, const RunSettings& settings) override {
    const ProfilerRange range(configuration.run_name());
    Outcome outcome;
    const ManualRun reported = run_as_benchmark(configuration.base_name(), [&] {
      const Phase phase(settings.trace ? "tracing" : "sampling");
      outcome = backend_->run(configuration, settings, listener_);
      return ManualRun{std::max<std::size_t>(outcome.timing.samples, 1), outcome.timing.net_us};
    });
    outcome.timing.samples = reported.iterations;
    outcome.timing.net_us = reported.microseconds;
    outcome.phase_seconds = Phase::take_totals();
    usable_ = !outcome.fatal;
    list_loaded_libraries();
    return make_row(std::move(outcome), process_id(), device_.peak_bytes_per_second);
  }

  [[nodiscard]] bool usable() const override { return usable_; }

 private:
  Turn turn_;  // before the backend, so that the turn outlasts its clean-up
  std::unique_ptr<Backend> backend_;
  Listener listener_;
  DeviceInfo device_;
  bool usable_ = true;
};

}  // namespace

std::unique_ptr<Worker> make_local_worker(int device, std::unique_ptr<Backend> backend,
                                          Listener listener) {
  return std::make_unique<LocalWorker>(device, std::move(backend), std::move(listener));
}

}  // namespace warpgauge::detail
