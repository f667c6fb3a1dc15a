#include "launch/compile/compiler.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "launch/support/read_file.hpp"
#include "launch/support/sandbox.hpp"
#include "launch/support/sha1.hpp"

namespace warpgauge::detail {
namespace {

class Compiler : public Sandbox {
 protected:
  /// Named after the sandbox, so that the cache in memory holds nothing for it.
  [[nodiscard]] CompileRequest request(const std::string& source,
                                       const std::string& name = "k") const {
    return {source, (directory / "src/k.cu").string(), name, {}, {}};
  }

  static bool compiles_anew(const CompileRequest& request, int architecture = 90) {
    const std::size_t before = compilation_count();
    compile(request, architecture);
    return compilation_count() != before;
  }

  static pid_t start_compiling(const CompileRequest& request) {
    const pid_t child = fork();
    if (child == 0) _exit(compiles_anew(request) ? 1 : 0);
    return child;
  }
  /// 1 if the child compiled, 0 if it found the kernel on disk.
  static int finish(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }
};

constexpr const char* kEmpty = "__global__ void k() {}";

TEST(Sha1, MatchesThePublishedExamples) {
  EXPECT_EQ(sha1(""), "da39a3ee5e6b4b0d3255bfef95601890afd80709");
  EXPECT_EQ(sha1("abc"), "a9993e364706816aba3e25717850c26c9cd0d89d");
  EXPECT_EQ(sha1("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "84983e441c3bd26ebaae4aa1f95129e5e54670f1");
  EXPECT_EQ(sha1(std::string(1'000'000, 'a')), "34aa973cd4c4daa4f61eeb2bdbad27316534016f");
}

TEST_F(Compiler, ReportsParametersOfTemplatesAndOfCKernels) {
  const auto described = [&](const char* source, const char* name) {
    const auto kernel = compile(request(source, name), 90);
    EXPECT_EQ(kernel->cubin.substr(1, 3), "ELF");
    std::string text;
    for (const KernelParameter& each : kernel->parameters) {
      text += each.type + ":" + std::to_string(each.size) + ";";
    }
    return text;
  };
  EXPECT_EQ(described(kEmpty, "k"), "");
  EXPECT_EQ(
      described("extern \"C\" __global__ void k(const int n, const float* __restrict__ v) {}", "k"),
      "int:4;float const*:8;");
  EXPECT_EQ(described("namespace n { template <class T, int N> struct A { T v[N]; };"
                      "template <class T, int N> __global__ void k(A<T, N>, T*) {} }",
                      "n::k<double, 3>"),
            "n::A<double, 3>:24;double*:8;");
}

TEST_F(Compiler, AnErrorNamesTheUsersLine) {
  const auto message = [&](const char* source, const char* name) {
    return message_of<CompileError>([&] { compile(request(source, name), 90); });
  };
  const std::string log = message("\n\n__global__ void k() { oops(); }", "k");
  EXPECT_HOLDS(log, "k.cu(3)");
  EXPECT_HOLDS(log, "oops");
  EXPECT_EQ(message("__global__ void k(flaot* v) { v; }", "k").find("warpgauge_"),
            std::string::npos);
  EXPECT_HOLDS(message(kEmpty, "absent"), "\"absent\" is undefined");
  EXPECT_HOLDS(message_of<CompileError>([&] { compile(request(kEmpty), 20); }), "sm_20");
}

TEST_F(Compiler, StandardAndToolkitHeadersWork) {
  const CompileRequest asked = request(R"(
#include <algorithm>
#include <assert.h>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <cuda_fp16.h>
#if !WARPGAUGE || !KERNEL_LAUNCHER || !kernel_tuner
#error
#endif
float unmarked(float x) { return std::sqrt(x) + FLT_MAX + INFINITY + INT_MAX + UINT32_MAX; }
__global__ void k(std::int64_t n, __half* v, std::size_t i) {
  static_assert(std::is_same<uint8_t, unsigned char>::value);
  static_assert(offsetof(float4, z) == 8 && std::clamp(7, 0, std::min(5, std::max(1, 6))) == 5);
  v[0] = std::sqrtf(HUGE_VALF) + M_PI_4;
  v[i] = unmarked(n) + std::numeric_limits<float>::epsilon();
})");
  EXPECT_EQ(compile(asked, 90)->parameters.at(1).type, "__half*");
  EXPECT_FALSE(compiles_anew(asked));
}

TEST_F(Compiler, OffsetOfIsAConstantBeforeAndAfterTheToolkitsHeaders) {
  for (const std::string includes : {"#include <cstddef>\n#include <cuda/std/cstddef>\n",
                                     "#include <cuda/std/cstddef>\n#include <cstddef>\n"}) {
    EXPECT_NO_THROW(
        compile(request(includes + "static_assert(offsetof(int2, y) == 4);" + kEmpty), 90));
  }
}

TEST_F(Compiler, FlagsThatLeaveNoCodeAreRefused) {
  CompileRequest asked = request(kEmpty);
  asked.options = {"-dlto"};
  EXPECT_HOLDS(message_of<CompileError>([&] { compile(asked, 90); }), "no code to load");
}

// CTest gives it a process of its own, in which this compilation is the first.
TEST_F(Compiler, LeavesTheApplicationsSignalHandlersWhole) {
  struct sigaction own{};
  own.sa_sigaction = [](int, siginfo_t*, void*) {};
  own.sa_flags = SA_SIGINFO;
  struct sigaction before{};
  sigaction(SIGTERM, &own, &before);
  EXPECT_TRUE(compiles_anew(request(kEmpty)));
  struct sigaction after{};
  sigaction(SIGTERM, &before, &after);
  EXPECT_EQ(after.sa_sigaction, own.sa_sigaction);
  EXPECT_EQ(after.sa_flags & (SA_SIGINFO | SA_RESTART), SA_SIGINFO);
}

TEST_F(Compiler, TexturesWork) {
  const char* source =
      "__global__ void k(cudaTextureObject_t t, float* v) { *v = tex1D<float>(t, 0); }";
  EXPECT_EQ(compile(request(source), 90)->parameters.size(), 2U);
}

TEST_F(Compiler, AGpuNewerThanTheCompilerGetsPtx) {
  EXPECT_HOLDS(compile(request(kEmpty), 990)->cubin, ".entry");
}

TEST_F(Compiler, TheKeyCoversSourceOptionsAndArchitecture) {
  CompileRequest asked = request(kEmpty);
  EXPECT_TRUE(compiles_anew(asked));
  EXPECT_FALSE(compiles_anew(asked));
  EXPECT_TRUE(compiles_anew(asked, 80));
  asked.source += ' ';
  EXPECT_TRUE(compiles_anew(asked));
  asked.options = {"-DA=1"};
  EXPECT_TRUE(compiles_anew(asked));
  asked.headers = {{"a.h", ""}};
  EXPECT_TRUE(compiles_anew(asked));
}

TEST_F(Compiler, TheKeyCoversHeadersHoweverTheyAreReached) {
  write("src/beside.h", "#pragma once\n  # /* */ include \"../src/deep/nested.h\"");
  write("src/deep/nested.h", "#pragma once\n#include \"../beside.h\"\n#include <on_path.h>");
  write("path/on_path.h", "");
  write("path/first.h", "");
  write("src/math.h", "#define OWN_MATH");
  CompileRequest asked = request(std::string(R"(
#include "beside.h"
#include "math.h"
#if !defined(OWN_MATH) || __has_include("never.h")
#error
#endif
#if __has_include("later.h")
#endif
)") + kEmpty);
  asked.options = {"-I" + (directory / "path").string(), "--pre-include=first.h"};
  EXPECT_TRUE(compiles_anew(asked));
  for (const char* header :
       {"src/beside.h", "src/deep/nested.h", "path/on_path.h", "path/first.h", "src/later.h"}) {
    EXPECT_FALSE(compiles_anew(asked)) << header;
    std::ofstream(header, std::ios::app) << "\n// edited\n";
    EXPECT_TRUE(compiles_anew(asked)) << header;
  }
}

TEST_F(Compiler, TheHashOfHeadersFollowsOnlyWhatTheUserWrote) {
  const auto hash_of = [](const std::string& source) {
    return headers_hash(*make_spec(KernelBuilder("k", source)));
  };
  write("bare.cu", "#include <cuda_fp16.h>\n#include <cstdint>");
  EXPECT_EQ(hash_of("bare.cu"), "");

  for (const std::string copy : {"a/", "b/"}) write(copy + "k.cu", "#include \"outer.h\"");
  write("a/outer.h", "#include \"inner.h\"\n");
  write("a/inner.h", "int x;\n");
  write("b/outer.h", "\xEF\xBB\xBF#include \"inner.h\"\r\n");
  write("b/inner.h", "int x;\r\n");
  write("inner.h", "hidden by the one beside the source");
  const std::string before = hash_of("a/k.cu");
  EXPECT_EQ(before, "f2bf75f4e712ee9b");  // stored in wisdom files
  EXPECT_EQ(hash_of("b/k.cu"), before);
  write("a/inner.h", "int y;\n");
  EXPECT_NE(hash_of("a/k.cu"), before);
}

TEST_F(Compiler, AHeaderNamedByAMacroIsNeverStale) {
  const CompileRequest asked = request("#define H \"t.h\"\n#include H\n__global__ void k(T) {}");
  for (const std::string type : {"int", "float"}) {
    write("src/t.h", "using T = " + type + ";");
    EXPECT_EQ(compile(asked, 90)->parameters.at(0).type, type);
  }
}

TEST_F(Compiler, ThreadsCompileOneRequestOnce) {
  const std::size_t before = compilation_count();
  std::vector<std::thread> threads(4);
  for (std::thread& each : threads) each = std::thread([&] { compile(request(kEmpty), 90); });
  for (std::thread& each : threads) each.join();
  EXPECT_EQ(compilation_count(), before + 1);
}

TEST_F(Compiler, ProcessesShareTheDiskAndRepairIt) {
  const CompileRequest asked = request(kEmpty);
  for (const pid_t child : {start_compiling(asked), start_compiling(asked)}) {
    EXPECT_GE(finish(child), 0);
  }
  ASSERT_EQ(files_in("cache").size(), 1U);
  EXPECT_EQ(finish(start_compiling(asked)), 0);

  const std::filesystem::path entry = files_in("cache")[0];
  const std::string whole = read_file(entry, 1 << 20).value();
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {std::string(), whole.substr(0, 100), flipped}) {
    write(entry, damaged);
    EXPECT_EQ(finish(start_compiling(asked)), 1);
    EXPECT_EQ(finish(start_compiling(asked)), 0);
  }
}

TEST_F(Compiler, WorksWithoutTheDisk) {
  setenv("WARPGAUGE_KERNEL_CACHE", "off", 1);
  EXPECT_TRUE(compiles_anew(request(kEmpty)));
  EXPECT_TRUE(files_in(".").empty());

  write("file", "");
  setenv("WARPGAUGE_KERNEL_CACHE", "file/cache", 1);
  EXPECT_HOLDS(stderr_of([&] { compile(request(kEmpty), 80); }), "will compile at every start");
}

}  // namespace
}  // namespace warpgauge::detail
