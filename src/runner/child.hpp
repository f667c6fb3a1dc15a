// This program, started again to do the supervisor's bidding.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "runner/channel.hpp"

namespace warpgauge::detail {

class Child {
 public:
  Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Kills it if it still runs.
  ~Child();

  Channel& channel() { return channel_; }
  /// Hangs up, which tells it to end, and waits. Returns how it ended, such as "was killed by
  /// signal 11 (Segmentation fault)".
  std::string finish();
  void kill();

 private:
  pid_t pid_ = 0;
  Channel channel_;
};

/// In a Child: its channel, having tied its life to the supervisor's. Elsewhere: nothing.
std::optional<Channel> connect_to_supervisor();

/// Unique across processes, machines and time.
const std::string& process_id();

}  // namespace warpgauge::detail
