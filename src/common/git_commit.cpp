// Nothing else may be in this file, or the linker would take it beside the generated definition.
#include "common/git_commit.hpp"

namespace warpgauge::detail {

const char* git_commit() {
  return "unknown";
}

}  // namespace warpgauge::detail
