#include "runner/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "common/stopwatch.hpp"
#include "runner/interrupt.hpp"

namespace warpgauge::detail {

void Channel::send(const Json& message) {
  const std::string line = json_text(message) + '\n';
  for (std::size_t sent = 0; sent < line.size();) {
    const ssize_t count = ::send(socket_.get(), &line[sent], line.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    sent += std::max<ssize_t>(count, 0);
  }
}

void Channel::hang_up() {
  shutdown(socket_.get(), SHUT_RDWR);
  socket_ = Descriptor();
}

std::optional<Json> Channel::receive(double& seconds_left) {
  constexpr double kSliceSeconds = 0.1;
  while (pending_.find('\n') == std::string::npos) {
    if (seconds_left <= 0) return std::nullopt;
    const Stopwatch waited;
    pollfd readable{socket_.get(), POLLIN, 0};
    const int ready =
        poll(&readable, 1, static_cast<int>(1e3 * std::min(kSliceSeconds, seconds_left)) + 1);
    // Capped, so that a job stopped with Ctrl-Z does not time out when it goes on.
    seconds_left -= std::min(waited.seconds(), 2 * kSliceSeconds);
    throw_if_interrupted();
    if (ready <= 0) continue;
    std::array<char, 16384> bytes{};
    const ssize_t count = read(socket_.get(), bytes.data(), bytes.size());
    if (count <= 0) return std::nullopt;
    pending_.append(bytes.data(), count);
  }
  const std::size_t end = pending_.find('\n');
  Json message = Json::parse(pending_.substr(0, end));
  pending_.erase(0, end + 1);
  return message;
}

}  // namespace warpgauge::detail
