#include "trace/injected/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace warpgauge::detail {

void TraceFolder::wait_for_turn() const {
  const Descriptor turn(open((path_ + "/turn").c_str(), O_RDONLY | O_CLOEXEC));
  if (!turn) return;
  const Descriptor sign(open((path_ + "/waiting").c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
  while (flock(turn.get(), LOCK_SH) != 0 && errno == EINTR) {
  }
  if (lseek(turn.get(), 0, SEEK_END) == 0) _exit(EXIT_FAILURE);
}

void TraceFolder::create_trace() {
  std::string name = path_ + "/trace-XXXXXX";
  trace_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (trace_ && flock(trace_.get(), LOCK_EX) == 0) return;
  std::perror(("warpgauge: " + name).c_str());
  _exit(EXIT_FAILURE);
}

// A trace that is cut short is no JSON, so the reader notices a failure.
void TraceFolder::write_trace(const std::string& text) const {
  dprintf(trace_.get(), "%s", text.c_str());
  flock(trace_.get(), LOCK_UN);
}

}  // namespace warpgauge::detail
