#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <memory>
#include <stdexcept>

#include "launch/capture/capture.hpp"
#include "launch/support/read_file.hpp"
#include "launch/support/sha1.hpp"

namespace warpgauge::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
  throw std::invalid_argument(fmt::format("{}: {}", path.string(), cause));
}

std::size_t half_of_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) / 2 * sysconf(_SC_PAGESIZE);
}

// Only Kernel Launcher writes these.
std::string read_gzip(const fs::path& path, std::size_t limit) {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) refuse(path, "cannot be read");
  std::string bytes;
  std::string piece(std::size_t{1} << 20, '\0');
  while (true) {
    const int count = gzread(file.get(), piece.data(), piece.size());
    // A truncated stream shows only in the status, which zlib 1.3.2 clears at the next read.
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (count < 0 || status != Z_OK) refuse(path, "is damaged: it does not decompress");
    if (count == 0) return bytes;
    bytes.append(piece, 0, count);
    if (bytes.size() > limit) refuse(path, "expands to more than half of this machine's memory");
  }
}

}  // namespace

std::string BufferFile::read() const {
  const std::size_t limit = half_of_memory();
  std::optional<std::string> bytes =
      path.extension() == ".gz" ? read_gzip(path, limit) : read_file(path, limit);
  if (!bytes) refuse(path, "cannot be read, or is larger than half of this machine's memory");
  if (!hash.empty() && sha1(*bytes) != hash) {
    refuse(path, fmt::format("is damaged: its SHA-1 is not {}", hash));
  }
  return std::move(*bytes);
}

}  // namespace warpgauge::detail
