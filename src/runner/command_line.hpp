// What the programs' command lines have in common.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <string>

#include "common/errors.hpp"

namespace warpgauge::detail {

/// CLI::Range lets NaN through. `unit` ends the message: " seconds".
inline CLI::Validator between(double low, double high, const char* unit = "") {
  return {[=](const std::string& text) {
            double value = 0;
            const bool valid =
                CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
            return valid ? std::string()
                         : fmt::format("'{}' is not between {} and {}{}", text, low, high, unit);
          },
          ""};
}

/// False after --help or --version, which it prints. Throws UsageError.
inline bool parse_command_line(CLI::App& app, int argc, const char* const* argv) {
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{} (see --help)", error.what()));
  }
}

}  // namespace warpgauge::detail
