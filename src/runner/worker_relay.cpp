#include "runner/worker_relay.hpp"

#include <fmt/format.h>

#include "runner/heuristic_rows.hpp"
#include "runner/interrupt.hpp"

namespace warpgauge::detail {

WorkerRelay::WorkerRelay(int device, const Options& options, const BackendFactory& make_backend,
                         Results& results, Publisher& publisher)
    : device_(device),
      options_(options),
      make_backend_(make_backend),
      results_(results),
      publisher_(publisher),
      worker_(make_worker()) {}

std::unique_ptr<Worker> WorkerRelay::make_worker() const {
  return options_.in_process ? make_local_worker(device_, make_backend_())
                             : make_remote_worker(device_, options_.timeout_seconds);
}

void WorkerRelay::open() {
  if (open_ && !spent_ && worker_->usable()) return;
  if (open_ && options_.in_process) {
    throw std::runtime_error(
        "the fault left CUDA unusable; without --in-process the sweep would go on");
  }
  if (open_) worker_ = make_worker();  // waits for the old one to end
  results_.context.update(worker_->start([&] {
    if (!std::exchange(told_of_turns_, true)) {
      progress_.note(
          fmt::format("another warpgauge run is using device {}: taking turns", device_));
    }
  }));
  results_.context["gpu_index"] = device_;
  open_ = true;
  spent_ = false;
}

void WorkerRelay::measure(Entry& entry, const RunSettings& settings) {
  throw_if_interrupted();
  open();
  entry.rows.push_back(worker_->measure(entry.configuration, settings));
  excuse_heuristic_failure(entry);
  if (entry.failed()) {
    progress_.note(
        fmt::format("FAILED {}: {}", entry.configuration.base_name(), entry.rows.back().message));
  }
  publisher_.checkpoint(results_);
}

}  // namespace warpgauge::detail
