// The succession of workers on one card.
#pragma once

#include <memory>
#include <string>

#include "results/results.hpp"
#include "runner/doubts.hpp"
#include "runner/options.hpp"
#include "runner/progress.hpp"
#include "runner/publisher.hpp"
#include "runner/worker.hpp"

namespace warpgauge::detail {

class WorkerRelay {
 public:
  /// The first worker begins to load the driver at once.
  WorkerRelay(int device, const Options& options, const BackendFactory& make_backend,
              Results& results, Publisher& publisher);

  /// Opens the card, if no worker has it, and adds it to the results' context. Throws NoGpuError.
  void open();
  /// Makes the next measurement the first of a new process.
  void next_process() { spent_ = true; }
  /// Adds a row to `entry`, which is one of the results'. Throws Interrupted.
  void measure(Entry& entry, RunSettings settings);
  /// Work that blocks the host is, since events would include the host's delays.
  [[nodiscard]] bool is_timed_by_trace(const Row& row) const;
  /// Gives the last row of a measured `entry` its costs, and perhaps its time. If it `examines`,
  /// the entry also gets its operations, or fails for stray work. The process is then unfit for
  /// timing.
  void trace(Entry& entry, bool examines);

  Progress& progress() { return progress_; }

 private:
  [[nodiscard]] std::unique_ptr<Worker> make_worker() const;
  Row measure_once(const Configuration& configuration, const RunSettings& settings);
  void add_row(Entry& entry, Row row);

  int device_;
  const Options& options_;
  const BackendFactory& make_backend_;
  Results& results_;
  Publisher& publisher_;
  Progress progress_;
  Doubts doubts_;
  std::unique_ptr<Worker> worker_;
  int opened_ = 0;
  bool open_ = false;
  bool spent_ = false;
  bool has_timed_ = false;
  bool told_of_turns_ = false;
};

}  // namespace warpgauge::detail
