#pragma once

#include <cstdlib>

namespace warpgauge::detail {

/// Whether compute-sanitizer started this process.
inline bool under_sanitizer() {
  return std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr;
}

}  // namespace warpgauge::detail
