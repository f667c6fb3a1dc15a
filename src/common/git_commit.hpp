// The commit of the project that is being built.
#pragma once

namespace warpgauge::detail {

/// CMake generates a definition at build time, and links it ahead of this library's
/// (cmake/GitCommit.cmake). In a program that is linked in another way, it is "unknown".
const char* git_commit();

}  // namespace warpgauge::detail
