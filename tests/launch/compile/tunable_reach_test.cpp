// Tunables whose names the preprocessor, or a header, also knows.
#include "launch/compile/compiler.hpp"
#include "launch/support/sandbox.hpp"

namespace warpgauge::detail {
namespace {

class TunableReach : public Sandbox {
 protected:
  /// Describes a kernel that follows `code`, and returns the warnings.
  std::string describe(const std::string& code, const std::string& block = "block_size(32)") {
    write("k.cu", code + "\n#pragma kernel tune(items=4) " + block + "\n__global__ void k() {}");
    return stderr_of([&] { spec = make_spec(pragma_kernel("k", "k.cu")); });
  }

  std::shared_ptr<const KernelSpec> spec;
};

TEST_F(TunableReach, AHeadersGuardedMacroIsSet) {
  write("config.h", "#ifndef items\n#define items 1\n#endif\nstatic_assert(items == 4);");
  EXPECT_EQ(describe("#include \"config.h\""), "");
  EXPECT_NO_THROW(compile(compile_request(*spec, {{"items", 4}}, {}), 90));
}

TEST_F(TunableReach, WhatItMissesIsReportedWithItsLine) {
  EXPECT_HOLDS(describe("\n#define items 1"),
               "k.cu:2: the tunable 'items' does not reach this #define");
  EXPECT_HOLDS(describe("#ifdef items\n#endif"),
               "k.cu:1: the tunable 'items' does not reach this test");
  EXPECT_HOLDS(describe("#if defined(items)\n#endif"), "this test");
  EXPECT_HOLDS(describe("constexpr unsigned int items = 1;"), "this constant");
  write("helper.h", "\n\n#if items > 1\n#endif");
  EXPECT_HOLDS(describe("#include \"helper.h\""),
               "helper.h:3: the tunable 'items' does not reach this condition");
}

TEST_F(TunableReach, OtherUsesOfTheNamePassInSilence) {
  EXPECT_EQ(describe("struct Plan { static constexpr int items = 1; };\n"
                     "__device__ int f(int items) { const int local = items; return local; }\n"
                     "#define TWICE(items) (2 * items)\n#if TWICE(1)\n#endif"),
            "");
}

TEST_F(TunableReach, AForgottenBlockIsReported) {
  EXPECT_HOLDS(describe("", "problem_size(1000)"), "declares no block_size");
}

}  // namespace
}  // namespace warpgauge::detail
