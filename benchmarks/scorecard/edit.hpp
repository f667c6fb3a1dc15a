// How one of the scorecard's programs differs from the others.
#pragma once

#include <cstddef>

namespace scorecard {

struct Edit {
  /// More elements, or a longer spin.
  int extra_percent;
  /// Each benchmark first asks for a buffer of this size, and never uses it.
  std::size_t unused_bytes;
  /// Another benchmark is registered before the rest.
  bool benchmark_first;
};

extern const Edit kEdit;

}  // namespace scorecard
