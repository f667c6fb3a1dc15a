// Finds and reads kernel sources.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <warpgauge/launch/source.hpp>

namespace warpgauge::detail {

constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20;

struct SourceText {
  std::string name;  // a file's absolute path, or the name given to code in memory
  std::string text;  // without a byte order mark, and with \n for \r\n
};

/// Those of WARPGAUGE_INCLUDE and KERNEL_LAUNCHER_INCLUDE, then the working directory.
std::vector<std::string> source_directories();

/// Nothing when no such file exists. `last_directory` is searched after source_directories().
/// Throws std::invalid_argument for a source that is unreadable, too large or not text.
std::optional<SourceText> find_source(const KernelSource& source,
                                      const std::string& last_directory = {});
/// The same, but a missing file throws too.
SourceText read_source(const KernelSource& source, const std::string& last_directory = {});

}  // namespace warpgauge::detail
