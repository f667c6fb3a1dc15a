#include "common/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cctype>
#include <cerrno>
#include <cstring>

#include "common/descriptor.hpp"
#include "common/errors.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, int error) {
  throw UsageError(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
}

bool write_all(const Descriptor& file, const std::string& text) {
  for (std::size_t written = 0; file && written < text.size();) {
    const ssize_t count = write(file.get(), &text[written], text.size() - written);
    if (count < 0) return false;
    written += count;
  }
  return static_cast<bool>(file);
}

// Through links, so that a link keeps pointing at the results.
fs::path target_of(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) refuse(path, error.value());
  return target;
}

}  // namespace

bool is_stream(const fs::path& path) {
  std::error_code missing;
  return fs::is_other(path, missing) || path == "/dev/stdout" || path == "/dev/stderr";
}

void write_atomically(const fs::path& path, const std::string& text) {
  if (is_stream(path)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!write_all(stream, text)) refuse(path, errno);
    return;
  }
  const fs::path target = target_of(path);
  const std::string draft = fmt::format("{}.{}.tmp", target.string(), getpid());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!write_all(file, text) || fsync(file.get()) != 0 ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    refuse(path, error);
  }
}

void check_writable(const fs::path& path) {
  if (is_stream(path)) return;
  const fs::path target = target_of(path);
  std::error_code error;
  if (fs::is_directory(target, error)) refuse(path, EISDIR);
  fs::create_directories(target.parent_path(), error);
  if (error) refuse(path, error.value());
  std::string probe = (target.parent_path() / ".warpgauge-XXXXXX").string();
  if (!Descriptor(mkstemp(probe.data()))) refuse(path, errno);
  unlink(probe.c_str());
}

std::string file_stem(const std::string& gpu_name) {
  std::string stem;
  bool between_words = false;
  for (const unsigned char letter : gpu_name) {
    if (std::isalnum(letter) != 0) {
      if (between_words && !stem.empty()) stem += '-';
      stem += static_cast<char>(std::tolower(letter));
    }
    between_words = std::isalnum(letter) == 0;
  }
  return stem.empty() ? "gpu" : stem;
}

}  // namespace warpgauge::detail
