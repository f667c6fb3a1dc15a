#include <gtest/gtest.h>
#include <nvrtc.h>

#include "tune/runtime_benchmark.hpp"

// Takes the place of the library's function, as if the NVRTC that is loaded were not the toolkit's.
// NOLINTNEXTLINE(readability-identifier-naming)
nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = 42;
  *minor = 7;
  return NVRTC_SUCCESS;
}

TEST(RuntimeCompiler, IsTheNvrtcThatIsLoaded) {
  EXPECT_EQ(warpgauge::detail::runtime_compiler(), "NVRTC 42.7");
}
