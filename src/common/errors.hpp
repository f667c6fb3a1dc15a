#pragma once

#include <stdexcept>

namespace warpgauge::detail {

enum ExitCode : int { kPassed = 0, kUsage = 2, kBroken = 3, kNoGpu = 4 };

/// A mistake in the flags or the registration, or a path that cannot be written.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NoGpuError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The program holds no code for the card. That is the build's fault, so it exits as broken.
struct WrongBuild : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The configuration cannot run on this GPU.
struct Skip : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// It needs more GPU memory than is free.
struct NoRoom : Skip {
  using Skip::Skip;
};

}  // namespace warpgauge::detail
