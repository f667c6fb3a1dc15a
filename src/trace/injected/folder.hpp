// The folder WARPGAUGE_TRACE_DIR, through which all the processes of one run talk to warpgauge.
// scripts/warpgauge/drivers/tracer.py is the other end.
//
//   turn      While it is locked, a process waits before it uses the GPU. If it is still empty
//             afterwards, the run has been abandoned.
//   waiting   A process has come to wait.
//   trace-*   One for each process that asked for work, which it keeps locked while it lives. It
//             is empty until the process ends, and stays so if the process is killed.
#pragma once

#include <string>

#include "common/descriptor.hpp"

namespace warpgauge::detail {

class TraceFolder {
 public:
  explicit TraceFolder(std::string path) : path_(std::move(path)) {}

  void wait_for_turn() const;
  /// Ends the process if it cannot, since its work would go uncounted.
  void create_trace();
  void write_trace(const std::string& text) const;

 private:
  std::string path_;
  Descriptor trace_;
};

}  // namespace warpgauge::detail
