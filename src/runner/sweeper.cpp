#include "runner/sweeper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "runner/heuristic_rows.hpp"
#include "runner/interrupt.hpp"
#include "runner/progress.hpp"

namespace warpgauge::detail {
namespace {

std::vector<WorkloadResults> group_by_workload(const Plan& plan, const Options& options) {
  std::vector<WorkloadResults> workloads;
  for (const Configuration& configuration : plan.configurations) {
    if (workloads.empty() ||
        workloads.back().first().workload_name() != configuration.workload_name()) {
      workloads.emplace_back();
    }
    workloads.back().entries.push_back({configuration, options.settings_for(configuration).cache});
  }
  return workloads;
}

class Sweeper {
 public:
  Sweeper(int device, const Plan& plan, const Options& options, const WorkerFactory& make_worker,
          Results& results, const std::function<void()>& on_row)
      : device_(device),
        plan_(plan),
        options_(options),
        make_worker_(make_worker),
        results_(results),
        on_row_(on_row) {}

  void run() {
    start_worker();
    results_.workloads = group_by_workload(plan_, options_);
    for (pass_ = 0; pass_ < options_.processes; ++pass_) {
      done_ = 0;
      for (WorkloadResults* workload : in_order(results_.workloads)) {
        measure_pending(*workload);
        if (pass_ != 0) continue;
        place_heuristic(*workload, [&](const std::string& curve) {
          return options_.heuristic && plan_.partial_curves.count(curve) == 0;
        });
        measure_pending(*workload);
      }
      spent_ = true;
    }
  }

 private:
  // Workloads stay whole even when shuffled, since their configurations share inputs.
  template <typename T>
  std::vector<T*> in_order(std::vector<T>& items) {
    std::vector<T*> order;
    order.reserve(items.size());
    for (T& item : items) order.push_back(&item);
    if (options_.shuffle) std::shuffle(order.begin(), order.end(), std::random_device());
    return order;
  }

  void start_worker() {
    worker_ = make_worker_(device_);  // waits for the old one to end
    spent_ = false;
    results_.context.update(worker_->start([&] {
      if (!std::exchange(told_of_turns_, true)) {
        progress_.note(
            fmt::format("another warpgauge run is using device {}: taking turns", device_));
      }
    }));
    results_.context["gpu_index"] = device_;
  }

  void measure_pending(WorkloadResults& workload) {
    for (Entry* entry : in_order(workload.entries)) {
      if (!entry->closed() && entry->rows.size() <= static_cast<std::size_t>(pass_))
        measure(*entry);
    }
  }

  void measure(Entry& entry) {
    throw_if_interrupted();
    const std::string name = entry.configuration.base_name();
    const bool first = done_ == 0;
    if (!entry.heuristic_only) ++done_;
    progress_.show(fmt::format("[process {}/{}, {}/{}] {}", pass_ + 1, options_.processes, done_,
                               plan_.configurations.size(), name),
                   first);
    if (!worker_->usable() && options_.in_process) {
      throw std::runtime_error(
          "the fault left CUDA unusable; without --in-process the sweep would go on");
    }
    if (spent_ || !worker_->usable()) start_worker();

    entry.rows.push_back(
        worker_->measure(entry.configuration, options_.settings_for(entry.configuration)));
    excuse_heuristic_failure(entry);
    if (entry.failed()) {
      progress_.note(
          fmt::format("FAILED {}: {}", name, entry.rows.back().value("error_message", "")));
    }
    on_row_();
  }

  int device_;
  const Plan& plan_;
  const Options& options_;
  const WorkerFactory& make_worker_;
  Results& results_;
  const std::function<void()>& on_row_;
  std::unique_ptr<Worker> worker_;
  /// The worker belongs to an earlier pass.
  bool spent_ = false;
  Progress progress_;
  int pass_ = 0;
  std::size_t done_ = 0;
  bool told_of_turns_ = false;
};

}  // namespace

void sweep_device(int device, const Plan& plan, const Options& options,
                  const WorkerFactory& make_worker, Results& results,
                  const std::function<void()>& on_row) {
  Sweeper(device, plan, options, make_worker, results, on_row).run();
}

}  // namespace warpgauge::detail
