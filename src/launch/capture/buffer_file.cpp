#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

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

template <typename Function>
Function* zlib_function(void* zlib, const char* name, const fs::path& path) {
  void* function = zlib == nullptr ? nullptr : dlsym(zlib, name);
  if (function == nullptr) refuse(path, "reading it needs zlib (libz.so.1), which is missing");
  return reinterpret_cast<Function*>(function);
}

// Only Kernel Launcher writes these, so zlib is loaded on demand and is no build dependency.
std::string read_gzip(const fs::path& path, std::size_t limit) {
  const std::unique_ptr<void, int (*)(void*)> zlib(dlopen("libz.so.1", RTLD_NOW), dlclose);
  auto* gzopen = zlib_function<void*(const char*, const char*)>(zlib.get(), "gzopen", path);
  auto* gzread = zlib_function<int(void*, void*, unsigned)>(zlib.get(), "gzread", path);
  auto* gzclose = zlib_function<int(void*)>(zlib.get(), "gzclose", path);

  std::unique_ptr<void, int (*)(void*)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) refuse(path, "cannot be read");
  std::string bytes;
  std::string piece(std::size_t{1} << 20, '\0');
  int count = 0;
  while ((count = gzread(file.get(), piece.data(), piece.size())) > 0) {
    bytes.append(piece, 0, count);
    if (bytes.size() > limit) refuse(path, "expands to more than half of this machine's memory");
  }
  // Closing is what reports a truncated stream.
  if (count < 0 || gzclose(file.release()) != 0) refuse(path, "is damaged: it does not decompress");
  return bytes;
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
