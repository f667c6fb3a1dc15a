// Where a process's wall time goes.
#pragma once

#include <map>
#include <string>

#include "common/stopwatch.hpp"

namespace warpgauge::detail {

using PhaseSeconds = std::map<std::string, double>;

/// Charges its life to `name`, less that of the phases within it.
class Phase {
 public:
  explicit Phase(const char* name) : name_(name), outer_(innermost()) { innermost() = this; }
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase() {
    const double seconds = stopwatch_.seconds();
    totals()[name_] += seconds;
    if (outer_ != nullptr) totals()[outer_->name_] -= seconds;
    innermost() = outer_;
  }

  /// Of this thread's phases that have ended since the last call.
  static PhaseSeconds take_totals() {
    PhaseSeconds taken;
    taken.swap(totals());
    return taken;
  }

 private:
  static Phase*& innermost() {
    thread_local Phase* phase = nullptr;
    return phase;
  }
  static PhaseSeconds& totals() {
    thread_local PhaseSeconds seconds;
    return seconds;
  }

  const char* name_;
  Phase* outer_;
  Stopwatch stopwatch_;
};

}  // namespace warpgauge::detail
