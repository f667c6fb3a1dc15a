#include "runner/resident.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "runner/child.hpp"
#include "runner/interpreter.hpp"
#include "runner/interrupt.hpp"

namespace warpgauge::detail {
namespace {

constexpr const char* kSocketVariable = "WARPGAUGE_GATE_SOCKET";
bool has_gate = false;

/// Nothing, too, where a container passed the variable on and not the folder.
std::optional<Channel> connect_to_gate() {
  const char* path = std::getenv(kSocketVariable);
  if (path == nullptr) return std::nullopt;
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  std::string(path).copy(address.sun_path, sizeof(address.sun_path) - 1);
  unsetenv(kSocketVariable);
  Descriptor gate(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (connect(gate.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0)
    return std::nullopt;
  return Channel(std::move(gate));
}

Json greeting() {
  const auto& script = interpreter();
  if (!script) return Json::object();
  return {{"forks", static_cast<bool>(script->fork_child)},
          {"script", script->path},
          {"sources", script->sources}};
}

/// It appends, since a worker that started during an earlier request writes to the same file.
void redirect(int stream, const std::string& file) {
  const Descriptor target(open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!target || dup2(target.get(), stream) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + file);
}

}  // namespace

bool serve_gate(int argc, char** argv, const std::function<int(int, char**)>& run_once) {
  std::vector<std::string> own(argv, argv + argc);
  // Measuring in this process would give every round the same one.
  if (std::find(own.begin(), own.end(), "--in-process") != own.end()) return false;
  std::optional<Channel> gate = connect_to_gate();
  if (!gate) return false;
  own.erase(std::remove(own.begin(), own.end(), "--benchmark_list_tests"), own.end());
  has_gate = true;
  catch_interrupts(false);
  gate->send(greeting());
  while (const std::optional<Json> request = gate->receive()) {
    redirect(STDOUT_FILENO, request->at("stdout"));
    redirect(STDERR_FILENO, request->at("stderr"));
    std::vector<std::string> words = own;
    for (const Json& flag : request->at("flags")) words.push_back(flag);
    const int exit_code = run_once(static_cast<int>(words.size()), pointers_to(words).data());
    std::cout.flush();
    std::fflush(nullptr);
    gate->send({{"exit_code", exit_code}});
  }
  return true;
}

bool serves_gate() {
  return has_gate;
}

}  // namespace warpgauge::detail
