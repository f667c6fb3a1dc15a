#include "trace/kept_code.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/hash.hpp"
#include "device/cuda/cubin.hpp"

namespace warpgauge::detail {
namespace {

// A later process of the gate keeps what this one had no room for.
constexpr std::size_t kMostUnwrittenBytes = std::size_t{256} << 20;

bool exists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

/// Whole or not at all, since several processes may write the same file.
bool write_whole(const std::string& path, std::string_view content) {
  const std::string unfinished = fmt::format("{}.{}", path, getpid());
  std::FILE* file = std::fopen(unfinished.c_str(), "wbe");
  if (file == nullptr) return false;
  const bool is_whole = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) == 0 && is_whole && std::rename(unfinished.c_str(), path.c_str()) == 0) {
    return true;
  }
  unlink(unfinished.c_str());
  return false;
}

}  // namespace

void KeptCode::add(std::string_view cubin) {
  if (folder_.empty()) return;
  const std::string stem = folder_ + "/" + hash_text(cubin);
  if (exists(stem + ".kernels")) return;
  const std::lock_guard lock(mutex_);
  if (unwritten_bytes_ < kMostUnwrittenBytes && unwritten_.try_emplace(stem, cubin).second) {
    unwritten_bytes_ += cubin.size();
  }
}

void KeptCode::add_launch(const std::string& launched, const std::string& loaded) {
  if (folder_.empty()) return;
  const std::lock_guard lock(mutex_);
  unwritten_launches_.try_emplace(launched, loaded);
}

void KeptCode::write() {
  const std::lock_guard lock(mutex_);
  for (const auto& [launched, loaded] : std::exchange(unwritten_launches_, {})) {
    const std::string path = fmt::format("{}/{}.launched", folder_, launched);
    if (!exists(path)) write_whole(path, loaded);
  }
  for (const auto& [stem, cubin] : std::exchange(unwritten_, {})) {
    std::string lines;
    for (const auto& [symbol, code] : kernels_in(cubin)) {
      lines += fmt::format("{} {}\n", code.fingerprint, symbol);
    }
    if (write_whole(stem + ".cubin", cubin)) write_whole(stem + ".kernels", lines);
  }
  unwritten_bytes_ = 0;
}

KeptCode& kept_code() {
  const char* folder = std::getenv("WARPGAUGE_CODE_DIR");
  static auto* const own = new KeptCode(folder != nullptr ? folder : "");
  return *own;
}

}  // namespace warpgauge::detail
