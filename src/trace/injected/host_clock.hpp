#pragma once

#include <chrono>
#include <cstdint>

namespace warpgauge::detail {

/// The program's own time on the host, from its first work on. It stands still while any thread is
/// in one of the driver's calls that we follow, since even a launch waits once the queue is full.
class HostClock {
 public:
  void start() { is_started_ = true; }
  void enter_driver() {
    advance();
    ++threads_in_driver_;
  }
  void leave_driver() {
    advance();
    // We may have been loaded during the call.
    if (threads_in_driver_ > 0) --threads_in_driver_;
  }

  std::uint64_t now_ns() {
    if (threads_in_driver_ == 0) advance();
    return elapsed_.count();
  }

 private:
  void advance() {
    const auto now = std::chrono::steady_clock::now();
    if (is_started_ && threads_in_driver_ == 0) elapsed_ += now - latest_;
    latest_ = now;
  }

  bool is_started_ = false;
  int threads_in_driver_ = 0;
  std::chrono::steady_clock::time_point latest_;
  std::chrono::nanoseconds elapsed_{};
};

}  // namespace warpgauge::detail
