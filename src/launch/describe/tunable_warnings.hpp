// Finds code that looks as if it used a tunable, but that the tuned value does not reach. It
// compiles without complaint, and every configuration then runs the same code.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "launch/describe/declarations.hpp"
#include "launch/describe/macros.hpp"

namespace warpgauge::detail {

/// Its members point into each other.
struct ScannedFile {
  explicit ScannedFile(SourceText file)
      : source(std::move(file)), lexed(lex(source.text)), macros(lexed) {}
  ScannedFile(const ScannedFile&) = delete;
  ScannedFile& operator=(const ScannedFile&) = delete;

  SourceText source;
  LexedSource lexed;
  Macros macros;
};

/// A warning with file and line, about the kernel's own file and about a header.
std::optional<std::string> unreached_in_source(const ScannedFile& file, std::string_view name,
                                               const AnnotatedKernel& kernel);
std::optional<std::string> unreached_in_header(const ScannedFile& file, std::string_view name);

}  // namespace warpgauge::detail
