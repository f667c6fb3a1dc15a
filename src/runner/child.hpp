// This program, started again or forked, to do the supervisor's bidding.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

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

/// Whether this process is a Child that has yet to connect.
bool is_child();
/// In a Child: its channel, having tied its life to the supervisor's. Elsewhere: nothing.
std::optional<Channel> connect_to_supervisor();

/// As main() takes its arguments: with a null at the end.
std::vector<char*> pointers_to(std::vector<std::string>& texts);

/// Unique across processes, machines and time.
std::string process_id();

}  // namespace warpgauge::detail
