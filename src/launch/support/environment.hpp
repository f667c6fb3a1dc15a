// The launcher's environment variables, and its messages.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace warpgauge::detail {

/// The first of WARPGAUGE_<name>, then of KERNEL_LAUNCHER_<name>, that is set and not empty.
std::optional<std::string> launch_variable(std::initializer_list<const char*> names);

/// Appends the list in an environment variable, split on `:`, `;` or `,`.
void add_directories(const char* variable, std::vector<std::string>& directories);

enum class LogLevel { debug, info, warn };

/// One line on stderr, unless the variable LOG asks for a higher level.
void log(LogLevel level, const std::string& message);

}  // namespace warpgauge::detail
