#pragma once

#include <filesystem>
#include <string>

namespace warpgauge::detail {

/// Readers see the old file or the new one, never a part. A device or pipe is written directly.
/// Throws UsageError.
void write_atomically(const std::filesystem::path& path, const std::string& text);

/// Creates the file's directory. Throws UsageError if write_atomically would fail.
void check_writable(const std::filesystem::path& path);

/// Whether writing twice would append: /dev/stdout, for one.
bool is_stream(const std::filesystem::path& path);

/// "NVIDIA H100 80GB HBM3" gives "nvidia-h100-80gb-hbm3".
std::string file_stem(const std::string& gpu_name);

}  // namespace warpgauge::detail
