// Describes a run-time kernel from the `#pragma kernel` lines above it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include <warpgauge/launch/builder.hpp>
#include <warpgauge/launch/source.hpp>
#include <warpgauge/parameters.hpp>

namespace warpgauge {

/// what() is `file:line:column: message`, then the line with a mark under the place.
class PragmaError : public std::invalid_argument {
 public:
  PragmaError(const std::string& what, std::size_t line, std::size_t column)
      : std::invalid_argument(what), line_(line), column_(column) {}

  /// Both count from 1.
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::size_t column() const { return column_; }

 private:
  std::size_t line_;
  std::size_t column_;
};

/// `name` may leave out namespaces where that is unambiguous. `template_args` fill the kernel's
/// leading template parameters: `{"float", 4}`. An unreadable source throws std::invalid_argument,
/// and a mistake within it PragmaError.
KernelBuilder pragma_kernel(const std::string& name, const KernelSource& source,
                            const Values& template_args = {});

}  // namespace warpgauge
