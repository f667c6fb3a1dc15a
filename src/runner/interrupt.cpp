#include "runner/interrupt.hpp"

#include <array>

namespace warpgauge::detail {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP};
volatile std::sig_atomic_t caught = 0;

}  // namespace

void catch_interrupts(bool second_kills) {
  std::signal(SIGPIPE, SIG_IGN);  // `| head` must not cost the result file
  for (const int signal : kSignals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // nohup
    action.sa_handler = [](int number) { caught = number; };
    action.sa_flags = SA_RESTART | (second_kills ? static_cast<int>(SA_RESETHAND) : 0);
    sigaction(signal, &action, nullptr);
  }
}

void throw_if_interrupted() {
  if (caught != 0) throw Interrupted{caught};
}

SavedSignals::SavedSignals() {
  sigaction(SIGPIPE, nullptr, &actions_[SIGPIPE]);
  for (const int signal : kSignals) sigaction(signal, nullptr, &actions_[signal]);
}

SavedSignals::~SavedSignals() {
  for (const auto& [signal, action] : actions_) sigaction(signal, &action, nullptr);
  caught = 0;
}

}  // namespace warpgauge::detail
