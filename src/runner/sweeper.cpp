#include "runner/sweeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "runner/heuristic_rows.hpp"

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
  Sweeper(WorkerRelay& workers, const Plan& plan, const Options& options, Results& results)
      : workers_(workers), plan_(plan), options_(options), results_(results) {}

  void run() {
    workers_.open();
    results_.workloads = group_by_workload(plan_, options_);
    for (pass_ = 0; pass_ < options_.processes; ++pass_) {
      if (pass_ != 0) workers_.next_process();
      done_ = 0;
      for (WorkloadResults* workload : in_order(results_.workloads)) {
        measure_pending(*workload);
        if (pass_ != 0) continue;
        place_heuristic(*workload, [&](const std::string& curve) {
          return options_.heuristic && plan_.partial_curves.count(curve) == 0;
        });
        measure_pending(*workload);
      }
      trace(pass_ + 1 == options_.processes);
    }
  }

 private:
  /// After all of a process's timing, because tracing slows the launches that follow.
  void trace(bool is_last_pass) {
    for (WorkloadResults& workload : results_.workloads) {
      for (Entry& entry : workload.entries) {
        if (entry.closed()) continue;
        const Row& row = entry.rows.back();
        const bool examines = is_last_pass && needs_trace(row);
        if (examines || workers_.is_timed_by_trace(row)) workers_.trace(entry, examines);
      }
    }
  }

  /// A failed capture is the sign of stray work that not even --no-kernels may overlook.
  [[nodiscard]] bool needs_trace(const Row& row) const {
    if (options_.record_kernels) return true;
    return options_.can_trace && row.may_stray &&
           (!options_.no_kernels || options_.counts || !row.timer_fallback.empty());
  }

  // Workloads stay whole even when shuffled, since their configurations share inputs.
  template <typename T>
  std::vector<T*> in_order(std::vector<T>& items) {
    std::vector<T*> order;
    order.reserve(items.size());
    for (T& item : items) order.push_back(&item);
    if (options_.shuffle) std::shuffle(order.begin(), order.end(), std::random_device());
    return order;
  }

  void measure_pending(WorkloadResults& workload) {
    for (Entry* entry : in_order(workload.entries)) {
      if (!entry->closed() && entry->rows.size() <= static_cast<std::size_t>(pass_))
        measure(*entry);
    }
  }

  void measure(Entry& entry) {
    const bool first = done_ == 0;
    if (!entry.heuristic_only) ++done_;
    workers_.progress().show(
        fmt::format("[process {}/{}, {}/{}] {}", pass_ + 1, options_.processes, done_,
                    plan_.configurations.size(), entry.configuration.base_name()),
        first);
    workers_.measure(entry, options_.settings_for(entry.configuration));
  }

  WorkerRelay& workers_;
  const Plan& plan_;
  const Options& options_;
  Results& results_;
  int pass_ = 0;
  std::size_t done_ = 0;
};

}  // namespace

void sweep_device(WorkerRelay& workers, const Plan& plan, const Options& options,
                  Results& results) {
  Sweeper(workers, plan, options, results).run();
}

}  // namespace warpgauge::detail
