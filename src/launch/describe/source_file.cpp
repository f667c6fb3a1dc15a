#include "launch/describe/source_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "launch/support/environment.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;

void check_size(const std::string& name, std::uintmax_t bytes) {
  if (bytes <= kMaxSourceBytes) return;
  throw std::invalid_argument(
      fmt::format("{} is larger than the limit of {} MiB", name, kMaxSourceBytes >> 20));
}

SourceText normalised(std::string name, std::string_view raw) {
  check_size(name, raw.size());
  if (raw.find('\0') != std::string_view::npos) {
    throw std::invalid_argument(name + " holds a zero byte, so it is not UTF-8 text");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (raw.substr(0, kByteOrderMark.size()) == kByteOrderMark) {
    raw.remove_prefix(kByteOrderMark.size());
  }
  std::string text;
  text.reserve(raw.size());
  for (const char c : raw) {
    while (c == '\n' && !text.empty() && text.back() == '\r') text.pop_back();
    text += c;
  }
  return {std::move(name), std::move(text)};
}

SourceText read_file(const fs::path& path) {
  const std::uintmax_t size = fs::file_size(path);
  check_size(path.string(), size);
  std::string raw(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(raw.data(), static_cast<std::streamsize>(size))) {
    throw std::invalid_argument("cannot read " + path.string());
  }
  return normalised(fs::canonical(path).string(), raw);
}

std::vector<std::string> directories_ending_with(const std::string& last_directory) {
  std::vector<std::string> directories = source_directories();
  if (!last_directory.empty()) directories.push_back(last_directory);
  return directories;
}

}  // namespace

std::vector<std::string> source_directories() {
  std::vector<std::string> directories;
  add_directories("WARPGAUGE_INCLUDE", directories);
  add_directories("KERNEL_LAUNCHER_INCLUDE", directories);
  directories.emplace_back(".");
  return directories;
}

std::optional<SourceText> find_source(const KernelSource& source,
                                      const std::string& last_directory) {
  if (source.code()) return normalised(source.name(), *source.code());
  for (const std::string& directory : directories_ending_with(last_directory)) {
    const fs::path path = fs::path(directory) / source.name();
    std::error_code absent;
    if (fs::is_regular_file(path, absent)) return read_file(path);
  }
  return std::nullopt;
}

SourceText read_source(const KernelSource& source, const std::string& last_directory) {
  if (auto found = find_source(source, last_directory)) return std::move(*found);
  std::string message = "cannot find the kernel source " + source.name();
  if (fs::path(source.name()).is_relative()) {
    message += " in any of:";
    for (const std::string& directory : directories_ending_with(last_directory)) {
      message += ' ' + directory;
    }
    message += " (WARPGAUGE_INCLUDE adds directories)";
  }
  throw std::invalid_argument(message);
}

}  // namespace warpgauge::detail
