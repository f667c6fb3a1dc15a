#include "trace/injected/ending.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <thread>

namespace warpgauge::detail {
namespace {

constexpr int kLongestWaitSeconds = 30;

std::atomic<pid_t> owner = 0;
sem_t asked;
sem_t finished;

/// It may run in a signal handler, on a thread that holds any lock, so it only waits.
void await_finish() {
  if (owner != getpid()) return;
  sem_post(&asked);
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += kLongestWaitSeconds;
  while (sem_timedwait(&finished, &deadline) != 0 && errno == EINTR) {
  }
  sem_post(&finished);  // for the next to ask
}

void on_termination(int number) {
  struct sigaction current{};
  sigaction(number, nullptr, &current);
  // A later handler of the program's may pass the signal on, without meaning to end.
  if (current.sa_handler != on_termination) return;
  await_finish();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void handle_termination() {
  struct sigaction action{};
  sigaction(SIGTERM, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return;
  action.sa_handler = on_termination;
  sigaction(SIGTERM, &action, nullptr);
}

}  // namespace

void call_at_end(void (*finish)()) {
  sem_init(&asked, 0, 0);
  sem_init(&finished, 0, 0);
  // The thread inherits the mask, and so takes none of the program's signals.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([finish] {
    while (sem_wait(&asked) != 0) {
    }
    finish();
    sem_post(&finished);
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  owner = getpid();
  std::atexit(await_finish);
  std::at_quick_exit(await_finish);
  handle_termination();
}

}  // namespace warpgauge::detail

// NOLINTBEGIN(bugprone-reserved-identifier): they stand in for the C library's.
extern "C" void _exit(int status) {
  warpgauge::detail::await_finish();
  for (;;) syscall(SYS_exit_group, status);
}

extern "C" void _Exit(int status) noexcept {
  _exit(status);
}
// NOLINTEND(bugprone-reserved-identifier)
