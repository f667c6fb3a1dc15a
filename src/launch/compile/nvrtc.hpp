// NVRTC itself, without any cache.
#pragma once

#include <string>
#include <vector>

#include "launch/describe/spec.hpp"

namespace warpgauge::detail {

struct Nvrtc {
  /// Of the library that is loaded, which may differ from the toolkit's that built the program:
  /// 13000 for 13.0.
  int version;
  /// Differs between builds of one version.
  std::string identity;
  /// Where the toolkit's headers are, or empty.
  std::string include_directory;

  /// "NVRTC 13.0"
  [[nodiscard]] std::string name() const;
};

const Nvrtc& nvrtc();

/// The option for `architecture`: machine code, or PTX when this NVRTC does not know the GPU.
std::string architecture_option(int architecture);

struct NvrtcOutput {
  std::string code;
  std::string lowered_name;
  std::string lowered_probe;
};

/// Takes `request.options` and `request.headers` as they are. Throws CompileError.
NvrtcOutput run_nvrtc(const CompileRequest& request);

}  // namespace warpgauge::detail
