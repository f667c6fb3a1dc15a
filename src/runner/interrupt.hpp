// Ctrl-C, and its kin from CI runners and terminals, as an exception at a safe point.
#pragma once

#include <csignal>
#include <map>

namespace warpgauge::detail {

/// Not a std::exception, so that nothing mistakes it for a failure.
struct Interrupted {
  int signal;
};

/// With `second_kills`, a repeated signal has its usual effect: in process, nothing else can stop a
/// stuck configuration.
void catch_interrupts(bool second_kills);
void throw_if_interrupted();

/// Undoes catch_interrupts() when it is destroyed, for a process that goes on after a run.
class SavedSignals {
 public:
  SavedSignals();
  SavedSignals(const SavedSignals&) = delete;
  SavedSignals& operator=(const SavedSignals&) = delete;
  ~SavedSignals();

 private:
  std::map<int, struct sigaction> actions_;
};

}  // namespace warpgauge::detail
