#include "runner/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

namespace warpgauge::detail {

Progress::Progress() : terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::erase() const {
  if (terminal_) std::cerr << "\r\033[K";
}

void Progress::show(const std::string& status, bool milestone) {
  constexpr double kLogIntervalSeconds = 5;
  if (terminal_) {
    winsize window{};
    const bool sized = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
    erase();
    std::cerr << status.substr(0, sized ? window.ws_col - 1 : 79);
  } else if (milestone || since_line_.seconds() > kLogIntervalSeconds) {
    note(status);
  }
}

void Progress::note(const std::string& text) {
  erase();
  std::cerr << text + '\n';
  since_line_ = Stopwatch();
}

}  // namespace warpgauge::detail
