// What differs when the benchmarks are in a script, and the running executable only interprets it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warpgauge::detail {

struct Interpreter {
  /// What a user types before the script's name.
  std::string command;
  /// These two stand for the executable's hash and the commit that was built.
  std::string script_hash;
  std::string git_commit;
  /// Forks a child that calls run(), and returns its number in the parent alone. Where it is empty,
  /// a child starts afresh.
  std::function<pid_t()> fork_child;
  /// For a gate: the script, and the files of its modules that no installer put there.
  std::string path;
  std::vector<std::string> sources;
};

/// Nothing in a compiled program.
inline std::optional<Interpreter>& interpreter() {
  static std::optional<Interpreter> current;
  return current;
}

}  // namespace warpgauge::detail
