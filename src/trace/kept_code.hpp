// The machine code that a process loads, which it leaves for a gate in WARPGAUGE_CODE_DIR.
// scripts/warpgauge/explain/loaded_code.py is the other end.
//
//   HASH.cubin     One module, whether it came from the program, a library or a compiler.
//   HASH.kernels   A line for each of its kernels: its fingerprint there, and its symbol.
//   HASH.launched  For a fingerprint in the results, those of the modules that it stands for.
//
// The code only helps to explain a verdict, so what cannot be written is left out in silence.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace warpgauge::detail {

/// Any thread may use it.
class KeptCode {
 public:
  /// With an empty `folder` it keeps nothing.
  explicit KeptCode(std::string folder) : folder_(std::move(folder)) {}

  /// Only copies it, so that work which is being timed does not wait for a disk.
  void add(std::string_view cubin);
  /// `launched` is the fingerprint that add_code() made of `loaded`.
  void add_launch(const std::string& launched, const std::string& loaded);
  void write();

 private:
  std::string folder_;
  std::mutex mutex_;
  /// By path, without the ending.
  std::map<std::string, std::string> unwritten_;
  std::size_t unwritten_bytes_ = 0;
  std::map<std::string, std::string> unwritten_launches_;
};

/// This process's. It is never destroyed, since CUPTI may call back while the process exits.
KeptCode& kept_code();

}  // namespace warpgauge::detail
