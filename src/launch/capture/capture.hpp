// Capture files: one launch with its arguments and outputs, in Kernel Launcher's format.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "launch/describe/spec.hpp"

namespace warpgauge::detail {

constexpr std::size_t kMaxCaptureJsonBytes = std::size_t{64} << 20;
constexpr int kMaxCaptureJsonDepth = 1024;
/// What CUDA allows for all of a kernel's parameters together.
constexpr std::size_t kMaxScalarBytes = 32764;

struct BufferFile {
  std::filesystem::path path;
  std::string hash;  // empty when the capture states none

  /// The bytes, decompressed and checked against the hash. Throws std::invalid_argument, also for
  /// more than half of this machine's memory.
  [[nodiscard]] std::string read() const;
};

struct CapturedArgument {
  std::string type;                     // demangled: `int`, `float const*`
  std::string scalar;                   // a scalar's bytes; a null pointer is a scalar too
  std::optional<BufferFile> contents;   // an array's, before the launch
  std::optional<BufferFile> reference;  // after it, if the launch changed them
};

struct Capture {
  std::shared_ptr<const KernelSpec> spec;  // reads no argument
  std::string key;
  ProblemSize problem_size{};
  std::vector<CapturedArgument> arguments;
};

/// Checks that the buffer files exist beside `path`, and reads none. Throws std::invalid_argument,
/// naming the file and the field.
Capture read_capture(const std::filesystem::path& path);

/// An argument as the host saw it.
struct ArgumentBytes {
  std::string type;
  bool is_array = false;
  std::string before;
  std::optional<std::string> after = {};  // for an array that the kernel could change
};

std::filesystem::path capture_path(const std::filesystem::path& directory, const std::string& key,
                                   const ProblemSize& problem);

/// The capture appears whole or not at all. Returns false, and leaves nothing, when `path` exists.
/// Throws std::runtime_error when it cannot write.
bool write_capture(const std::filesystem::path& path, const KernelSpec& spec,
                   const ProblemSize& problem, const ArgumentView& arguments,
                   const std::vector<ArgumentBytes>& bytes);

}  // namespace warpgauge::detail
