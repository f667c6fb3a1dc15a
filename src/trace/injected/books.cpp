#include "trace/injected/books.hpp"

#include <pthread.h>

#include <cstdlib>

namespace warpgauge::detail {

Books& books() {
  static Books* const own = [] {
    const char* selection = std::getenv("WARPGAUGE_TRACE_RANGE");
    // A forked child may open ranges, so it must not inherit a lock that another thread holds.
    const auto unlock = [] { books().mutex.unlock(); };
    pthread_atfork([] { books().mutex.lock(); }, unlock, unlock);
    return new Books{{}, Ledger(selection != nullptr ? selection : "")};
  }();
  return *own;
}

}  // namespace warpgauge::detail
