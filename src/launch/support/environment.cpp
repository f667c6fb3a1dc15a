#include "launch/support/environment.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace warpgauge::detail {

std::optional<std::string> launch_variable(std::initializer_list<const char*> names) {
  for (const std::string prefix : {"WARPGAUGE_", "KERNEL_LAUNCHER_"}) {
    for (const char* name : names) {
      const char* value = std::getenv((prefix + name).c_str());
      if (value != nullptr && *value != '\0') return value;
    }
  }
  return std::nullopt;
}

void add_directories(const char* variable, std::vector<std::string>& directories) {
  const char* value = std::getenv(variable);
  for (std::string_view rest = value != nullptr ? value : ""; !rest.empty();) {
    const std::size_t length = std::min(rest.find_first_of(":;,"), rest.size());
    if (length > 0) directories.emplace_back(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
}

void log(LogLevel level, const std::string& message) {
  const std::optional<std::string> asked = launch_variable({"LOG"});
  const LogLevel lowest = asked == "debug"  ? LogLevel::debug
                          : asked == "warn" ? LogLevel::warn
                                            : LogLevel::info;
  if (level < lowest) return;
  std::fprintf(stderr, "warpgauge: %s%s\n", level == LogLevel::warn ? "warning: " : "",
               message.c_str());
}

}  // namespace warpgauge::detail
