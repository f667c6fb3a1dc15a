// An entry is three lines and the code: a checksum of the key and all that follows, the kernel's
// lowered name, and the probe's.
#include "launch/compile/disk_cache.hpp"

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "launch/support/environment.hpp"
#include "launch/support/read_file.hpp"
#include "launch/support/sha1.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t kMaxEntryBytes = std::size_t{1} << 30;

std::optional<fs::path> entry_path(const std::string& key) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  fs::path directory = variable("WARPGAUGE_KERNEL_CACHE");
  if (directory == "off") return std::nullopt;
  if (directory.empty()) {
    fs::path caches = variable("XDG_CACHE_HOME");
    if (!caches.is_absolute()) caches = variable("HOME") / ".cache";
    if (!caches.is_absolute()) return std::nullopt;
    directory = caches / "warpgauge/kernels";
  }
  return directory / (key + ".kernel");
}

std::string take_line(std::string& text) {
  const std::size_t end = text.find('\n');
  std::string line = text.substr(0, end);
  text.erase(0, end == std::string::npos ? end : end + 1);
  return line;
}

}  // namespace

std::optional<NvrtcOutput> read_cached(const std::string& key) {
  const std::optional<fs::path> path = entry_path(key);
  std::optional<std::string> entry = path ? read_file(*path, kMaxEntryBytes) : std::nullopt;
  if (!entry) return std::nullopt;
  const std::string checksum = take_line(*entry);
  if (checksum != sha1(key + *entry)) return std::nullopt;
  NvrtcOutput output;
  output.lowered_name = take_line(*entry);
  output.lowered_probe = take_line(*entry);
  output.code = std::move(*entry);
  return output;
}

void write_cached(const std::string& key, const NvrtcOutput& output) {
  const std::optional<fs::path> path = entry_path(key);
  if (!path) return;
  const std::string body = output.lowered_name + '\n' + output.lowered_probe + '\n' + output.code;
  try {
    std::error_code reported_by_the_write;
    fs::create_directories(path->parent_path(), reported_by_the_write);
    write_atomically(*path, sha1(key + body) + '\n' + body);
  } catch (const UsageError& error) {
    static std::atomic<bool> warned{false};
    if (!warned.exchange(true)) {
      log(LogLevel::warn, std::string(error.what()) + "; kernels will compile at every start");
    }
  }
}

}  // namespace warpgauge::detail
