// JSON lines between the supervisor and a child, on a socket that users' output cannot reach.
#pragma once

#include <limits>
#include <optional>
#include <string>

#include "common/descriptor.hpp"
#include "common/json.hpp"

namespace warpgauge::detail {

class Channel {
 public:
  explicit Channel(Descriptor socket = Descriptor()) : socket_(std::move(socket)) {}

  /// A lost peer is no error here: the next receive() reports it.
  void send(const Json& message);
  /// The peer's receive() then gives nothing, even if a forked process has a copy of this end.
  void hang_up();
  /// Takes the time waited off `seconds_left`. Gives nothing when the peer is gone, or when no time
  /// is left. Throws Interrupted.
  std::optional<Json> receive(double& seconds_left);
  std::optional<Json> receive() {
    double forever = std::numeric_limits<double>::infinity();
    return receive(forever);
  }

 private:
  Descriptor socket_;
  std::string pending_;
};

}  // namespace warpgauge::detail
