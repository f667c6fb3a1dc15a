#include "runner/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <random>
#include <system_error>
#include <thread>
#include <vector>

#include "common/stopwatch.hpp"
#include "runner/interpreter.hpp"

namespace warpgauge::detail {
namespace {

constexpr const char* kChannelVariable = "WARPGAUGE_CHANNEL";

// From the kernel, because a user's main() may have removed its own flags from argv.
std::vector<std::string> original_arguments() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> arguments;
  for (std::string word; std::getline(file, word, '\0');) arguments.push_back(word);
  return arguments;
}

// Google Benchmark obeys BENCHMARK_* by itself; the supervisor has read them already.
std::vector<std::string> child_environment(int channel) {
  std::vector<std::string> variables = {fmt::format("{}={}", kChannelVariable, channel)};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::string_view(*variable).rfind("BENCHMARK_", 0) != 0) variables.emplace_back(*variable);
  }
  return variables;
}

void require(bool succeeded, int error) {
  if (!succeeded) throw std::system_error(error, std::generic_category(), "cannot start a worker");
}

pid_t spawn_with(const Descriptor& channel) {
  const bool inherited = fcntl(channel.get(), F_SETFD, 0) == 0;
  require(inherited, errno);
  std::vector<std::string> arguments = original_arguments();
  std::vector<std::string> environment = child_environment(channel.get());
  pid_t pid = 0;
  // The link names the running file even if a rebuild has replaced it on disk.
  const int error = posix_spawn(&pid, "/proc/self/exe", nullptr, nullptr,
                                pointers_to(arguments).data(), pointers_to(environment).data());
  require(error == 0, error);
  return pid;
}

pid_t fork_with(const Descriptor& channel) {
  const bool named = setenv(kChannelVariable, std::to_string(channel.get()).c_str(), 1) == 0;
  require(named, errno);
  const std::shared_ptr<void> until_return(nullptr,
                                           [](void* /*nothing*/) { unsetenv(kChannelVariable); });
  return interpreter()->fork_child();
}

}  // namespace

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Child::Child() {
  std::array<int, 2> sockets{};
  const bool paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0;
  require(paired, errno);
  channel_ = Channel(Descriptor(sockets[0]));
  const Descriptor theirs(sockets[1]);
  std::fflush(nullptr);
  const bool forks = interpreter() && interpreter()->fork_child;
  pid_ = forks ? fork_with(theirs) : spawn_with(theirs);
}

Child::~Child() {
  kill();
}

void Child::kill() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
}

std::string Child::finish() {
  constexpr double kGraceSeconds = 30;
  channel_.hang_up();
  int status = 0;
  for (const Stopwatch waited; pid_ != 0 && waitpid(pid_, &status, WNOHANG) == 0;) {
    if (waited.seconds() > kGraceSeconds) ::kill(pid_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  pid_ = 0;
  if (WIFSIGNALED(status)) {
    return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

bool is_child() {
  return std::getenv(kChannelVariable) != nullptr;
}

std::optional<Channel> connect_to_supervisor() {
  const char* number = std::getenv(kChannelVariable);
  if (number == nullptr) return std::nullopt;
  Descriptor socket(std::stoi(number));
  unsetenv(kChannelVariable);
  fcntl(socket.get(), F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The terminal signals the whole group; the supervisor decides what happens.
  std::signal(SIGINT, SIG_IGN);
  return Channel(std::move(socket));
}

std::string process_id() {
  // By process, because a forked child inherits its parent's.
  static std::map<pid_t, std::string> ids;
  std::string& id = ids[getpid()];
  if (id.empty()) {
    std::random_device random;
    id = fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
  }
  return id;
}

}  // namespace warpgauge::detail
