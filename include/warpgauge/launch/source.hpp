// Where a run-time kernel's code comes from.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace warpgauge {

class KernelSource {
 public:
  /// A file. A relative path is looked for in the directories of WARPGAUGE_INCLUDE and
  /// KERNEL_LAUNCHER_INCLUDE, then in the working directory.
  KernelSource(std::string path) : name_(std::move(path)) {}
  KernelSource(const char* path) : name_(path) {}

  /// Code held in memory. Messages call it `name`.
  static KernelSource text(std::string code, std::string name = "kernel.cu") {
    KernelSource source(std::move(name));
    source.code_ = std::move(code);
    return source;
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Nothing for a file.
  [[nodiscard]] const std::optional<std::string>& code() const { return code_; }

 private:
  std::string name_;
  std::optional<std::string> code_;
};

}  // namespace warpgauge
