#pragma once

#include <stdexcept>

namespace warpgauge {

/// what() names the kernel, then gives the compiler's log with the source's own line numbers.
class CompileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpgauge
