// Reads a wisdom file. docs/reference/files.md describes the format.
#pragma once

#include <warpgauge/parameters.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpgauge::detail {

inline constexpr std::uintmax_t kMaxWisdomBytes = 16 << 20;

struct WisdomRecord {
  std::size_t line = 0;
  Parameters configuration;
  std::array<std::int64_t, 3> problem_size{1, 1, 1};
  /// Lower is better.
  double objective = 0;
  std::string device_name;
  int compute_capability = 0;
  std::string source_hash;
  std::string headers_hash;
};

std::string wisdom_file_name(const std::string& key);

/// The key's file in `directory`. Several keys can have one `wisdom_file_name`, and all but the
/// first to be written then have a file whose name also holds a checksum of the key.
std::filesystem::path wisdom_path(const std::filesystem::path& directory, const std::string& key);

/// Empty when the file is absent, unreadable or without a valid header for `key`. Whatever is
/// wrong, other than absence, is added to `warnings`.
std::optional<std::vector<WisdomRecord>> read_wisdom_file(const std::filesystem::path& path,
                                                          const std::string& key,
                                                          std::vector<std::string>& warnings);

}  // namespace warpgauge::detail
