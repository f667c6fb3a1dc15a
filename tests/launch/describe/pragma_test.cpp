#include <warpgauge/launch/compile_error.hpp>
#include <warpgauge/launch/pragma.hpp>

#include "launch/compile/nvrtc.hpp"
#include "support.hpp"

namespace warpgauge::detail {
namespace {

std::shared_ptr<const KernelSpec> parse(const std::string& code, const Values& template_args = {},
                                        const std::string& name = "k") {
  return make_spec(pragma_kernel(name, KernelSource::text(code, "k.cu"), template_args));
}

std::string annotated(const std::string& directives) {
  return "#pragma kernel " + directives + "\n__global__ void k(int n, float* v) {}\n";
}

CompileRequest default_request(const KernelSpec& spec) {
  return compile_request(spec, default_configuration(spec), test_device());
}

/// Empty when it compiles.
std::string compiler_errors(const CompileRequest& request) {
  try {
    run_nvrtc(request);
    return "";
  } catch (const CompileError& error) {
    return error.what();
  }
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST(Pragma, MakesTunedNamesUsableInTheBody) {
  const auto spec = parse(R"(
    #pragma kernel tune(threads=64, 128, 256) block_size(threads)
    #pragma kernel problem_size(count) buffers(v[count])
    template <typename T>
    __global__ void twice(int count, T* v) {
      int i = blockIdx.x * threads + threadIdx.x;
      if (i < count) v[i] += v[i];
      static_assert(threads == 128);
    })",
                          {"float"}, "twice");
  const CompileRequest request = compile_request(*spec, {{"threads", 128}}, {});
  EXPECT_EQ(request.name_expression, "twice<float>");
  EXPECT_EQ(compiler_errors(request), "");
  EXPECT_NE(compiler_errors(default_request(*spec)), "");

  TestArguments values(1000, kPointer);
  EXPECT_EQ(shape_of(*spec, {{"threads", 128}}, values.view()), "8,1,1 / 128,1,1 / 0");
  EXPECT_EQ(buffer_counts(*spec, values.view())[1], 1000U);
  EXPECT_EQ(spec->key, "twice");
  ASSERT_NE(block_tunable(*spec), nullptr);
  EXPECT_FALSE(block_tunable(*spec)->default_declared);
}

TEST(Pragma, LeavesOtherUsesOfATunedNameAlone) {
  CompileRequest request = default_request(*parse(R"(
    #include "plan.h"
    #define DOUBLED (2 * hidden)
    #ifndef LEGACY
    #define LEGACY 1
    #endif
    static_assert(LEGACY == 5);
    #pragma kernel tune(threads=64) tune(x=3) tune(local=1) tune(n=9) tune(hidden=4) tune(unroll=2)
    #pragma kernel tune(Sum="unsigned short", "float") tune(LEGACY=5)
    extern "C" __global__ void __launch_bounds__(threads * 2) k(Plan plan, Sum (*out)[x], long n) {
      int local = threadIdx.x + plan.threads + half(threads) + other::threads;
      static_assert(x == 3 && sizeof(Sum) == 2 && DOUBLED == 8 && sizeof(n) == 8);
    #if threads != 64 || defined(threads)
    #error the preprocessor doesn't see the value
    #endif
    #pragma unroll unroll
      for (int i = 0; i < n; ++i) out[i][0] = local;
    }
    __device__ int threads;)"));
  request.headers.push_back({"plan.h", R"(
    struct Plan { int threads; };
    namespace other { constexpr int threads = 1; }
    __device__ int half(int threads) { return threads / 2; })"});
  EXPECT_EQ(compiler_errors(request), "");
  EXPECT_NE(run_nvrtc(request).code.find(".maxntid 128"), std::string::npos);
}

TEST(Pragma, ReachesEveryConditionOfTheFile) {
  const CompileRequest request = default_request(*parse(R"(
    #define WIDE (width > 1)
    #define VERY_WIDE (WIDE && SQUARE(width) > 9)
    #define SQUARE(width) (width * width)
    #if cached && VERY_WIDE && SQUARE(2) == 4
    __device__ void helper() {}
    #endif
    #pragma kernel tune(cached=0)
    __global__ void other() {
    #if cached
    #error this kernel has its own value
    #endif
    }
    #pragma kernel tune(cached=1) tune(width=4) tune(blocks=2) tune(staged=1) block_size(32)
    template <int staged>
    #if blocks > 0
    __launch_bounds__(64, blocks)
    #endif
    __global__ void k() {
    #if !staged
    #error a template parameter is a tunable too
    #endif
      helper();
    })"));
  EXPECT_EQ(compiler_errors(request), "");
  EXPECT_NE(run_nvrtc(request).code.find(".minnctapersm 2"), std::string::npos);
}

TEST(Pragma, SetsAMacroThatHasAGuardedDefault) {
  for (const std::string guard :
       {"#ifndef a", "#if !defined(a)", "#if !defined a", "#ifndef kernel_tuner"}) {
    const auto spec =
        parse(guard + "\n#define a 1\n#endif\n" + annotated("tune(a=2) block_size(a)"));
    EXPECT_EQ(default_request(*spec).options, std::vector<std::string>{"-Da=2"}) << guard;
  }
  const auto parameter = parse(R"(
    #ifndef kernel_tuner
    #define a 1
    #endif
    #pragma kernel tune(a=2) block_size(a)
    template <int a> __global__ void k() {})");
  EXPECT_TRUE(default_request(*parameter).options.empty());
}

TEST(Pragma, GivesTheTextThatStoredWisdomWasHashedFrom) {
  const auto spec = parse(
      "#pragma kernel tune(a=1) block_size(a)\n"
      "__global__ void __launch_bounds__(a) k(int* p) {\n#if a\n*p = a;\n#endif\n}");
  EXPECT_EQ(spec->source.text,
            "//#pragma kernel tune(a=1) block_size(a)\n"
            "__global__ void __launch_bounds__(WARPGAUGE_TUNED_a) k(int* p) {"
            " [[maybe_unused]] constexpr auto a = WARPGAUGE_TUNED_a; {\n"
            "#if WARPGAUGE_TUNED_a\n*p = a;\n#endif\n}}");
}

TEST(Pragma, CompilesOnceForTunablesThatTheCodeIgnores) {
  const auto spec = parse(
      "#pragma kernel tune(threads=64, 128) block_size(threads)\n"
      "__global__ void k(Plan p) { p.threads = 1; /* threads */ }");
  EXPECT_TRUE(default_request(*spec).options.empty());
}

TEST(Pragma, FindsEachOfSeveralKernels) {
  const std::string code = R"code(
    /* #pragma kernel nonsense
       namespace wrong { */
    #if 0
    #pragma kernel it's off {
    #endif
    namespace outer { using namespace outer; namespace alias = outer; }
    namespace outer::inner { inline namespace v1 { namespace {
    __device__ const char* texts[] = {"} namespace x {", R"(
    #pragma kernel "})"};
    #pragma kernel_launcher tune(a=1'0) // }
    __global__ void unused();
    }
    #pragma kernel_tuner tune(a=2) \
        tune(b=3) /* a comment
        of two lines */ block_size(a)
    template <typename T, unsigned long long b = (1 > 2), typename = void>
    static __global__ void k(const T* __restrict__ p, unsigned int) {
    #ifdef ABSENT
      if (p) {
    #else
      if (1'000 > '}') {
    #endif
        static_assert(a == 2 && b == 3);
      }
    } } }
    extern "C" {
    #pragma kernel tune(a=4) default(4) tune(c=8)
    __launch_bounds__(c) __global__ void plain() { static_assert(a == 4); }
    }
    namespace second {
    #pragma kernel tune(a=5)
    __global__ void k() { static_assert(a == 5); }
    })code";
  EXPECT_REFUSED(parse(code, {}, "plain"), "k.cu:11:36: numbers must be decimal integers");

  std::string fixed = code;
  fixed.replace(fixed.find("1'0)"), 3, "10");
  const CompileRequest first = default_request(*parse(fixed, {"long long"}, "v1::k"));
  EXPECT_EQ(first.name_expression, "outer::inner::v1::k<long long, 3>");
  EXPECT_EQ(compiler_errors(first), "");
  EXPECT_EQ(compiler_errors(default_request(*parse(fixed, {}, "plain"))), "");
  EXPECT_EQ(parse(fixed, {}, "::second::k")->key, "second::k");
  EXPECT_REFUSED(parse(fixed), "could mean this kernel or the earlier outer::inner::v1::k");
  EXPECT_REFUSED(parse(fixed, {}, "absent"), "these do: outer::inner::v1::unused, ");
}

TEST(Pragma, KeepsLineNumbersWithAnyLineEnding) {
  const auto spec = parse(
      "\xEF\xBB\xBF#pragma kernel tune(a=1) \\\r\n block_size(a)\r\n"
      "__global__ void k(int* p) {\r\n  *p = a;\r\n  *p = missing;\r\n}\r\n");
  const std::string log = compiler_errors(default_request(*spec));
  EXPECT_NE(log.find("k.cu(5): error: identifier \"missing\""), std::string::npos) << log;
  EXPECT_NE(log.find("1 error"), std::string::npos) << log;
}

TEST(Pragma, ReadsLargeFiles) {
  EXPECT_EQ(parse(repeated("int a;\n", 20'000) + annotated("tuning_key('far')"))->key, "far");
}

TEST(Pragma, TakesEverySpelling) {
  const auto shape = [](const std::string& directives) {
    return shape_of(*parse(annotated(directives)), {}, TestArguments(100, kPointer).view());
  };
  EXPECT_EQ(shape("problem_size(n)"), "100,1,1 / 1,1,1 / 0");
  EXPECT_EQ(shape("problem_dim(n, 9, 4) block_dim(8, 2, 2)"), "13,5,2 / 8,2,2 / 0");
  EXPECT_EQ(shape("grid_size(n / 2) block_size(DEVICE_WARP_SIZE)"), "50,1,1 / 32,1,1 / 0");
  EXPECT_EQ(shape("grid_dim(1, 2, 3) buffer(v[n])"), "1,2,3 / 1,1,1 / 0");
  EXPECT_EQ(shape("problem_size(n, n) grid_divisor(30)"), "4,100,1 / 1,1,1 / 0");
  EXPECT_EQ(shape("problem_size(n, n) grid_divisors(30, 50)"), "4,2,1 / 1,1,1 / 0");

  const auto spec =
      parse(annotated("tune(a=1,2,3) default(2) restriction(a>1) restrictions(1,a<3)"));
  EXPECT_EQ(default_configuration(*spec).get("a"), 2);
  EXPECT_TRUE(spec->tunables[0].default_declared);
  for (const int a : {1, 2, 3}) EXPECT_EQ(allowed(*spec, {{"a", a}}, {}), a == 2);
}

TEST(Pragma, EvaluatesTheLanguage) {
  const std::pair<const char*, const char*> cases[] = {
      {"1 + 2 * 3 - 7 % 4", "4"},
      {"20 - 5 - 3, 100 / 10 / 5", "122"},
      {"- -3 * +(1 + 1), !5, 010", "6010"},
      {"2 == 2 < 2, 1 || 0 && 0, 3 >= 3, 3 <= 2, 1 != 1", "11100"},
      {"5 ? 'a' : 'b', 0 ? 1 : 0 ? 2 : 3", "a3"},
      {"ceil(float(7) / 2), floor(float(7) / 2), round(float(7) / 4), div_ceil(7, 2)", "4324"},
      {R"("a\"" + 'b)', null, true, false)", "a\"b)10"},
      {"9223372036854775807", "9223372036854775807"}};
  for (const auto& [expressions, key] : cases) {
    EXPECT_EQ(parse(annotated(std::string("tuning_key(") + expressions + ")"))->key, key);
  }
}

TEST(Pragma, ResolvesNamesInOrder) {
  const std::string code = R"(
    #pragma kernel tune(a=1) set(a=2, b=3, c=4, n=a+b+c) set(c=5) tuning_key("k_", T, b)
    #pragma kernel grid_size(n)
    template <typename T, int a, int b, int c, typename... Rest> __global__ void k(int n);)";
  const auto spec = parse(code, {"float", 10, 20});
  EXPECT_EQ(default_request(*spec).name_expression, "k<float, 1, 20, 4>");
  EXPECT_EQ(spec->key, "k_float20");
  EXPECT_EQ(shape_of(*spec, {{"a", 1}}, {}), "25,1,1 / 1,1,1 / 0");
  EXPECT_EQ(default_request(*parse(code, {"int", 0, 0, 0, "char", "bool"})).name_expression,
            "k<int, 1, 0, 0, char, bool>");
}

TEST(Pragma, FindsTheNamesOfParameters) {
  const auto spec = parse(R"(
    #pragma kernel buffers(a[1], b[2], c[3], d[n])
    __global__ void k(Map<int, List<float>>* a, std::size_t, float (*__restrict__ b)[4],
                      const struct S* const c, float d[], unsigned long n = f(1, 2));)");
  std::vector<std::size_t> indices;
  indices.reserve(spec->buffers.size());
  for (const BufferSize& buffer : spec->buffers) indices.push_back(buffer.argument);
  EXPECT_EQ(indices, (std::vector<std::size_t>{0, 2, 3, 4}));
  EXPECT_EQ(spec->buffers.back().count.text(), "arg5");
}

TEST(Pragma, MarksThePlaceOfAMistake) {
  try {
    parse("\n" + annotated("block_size(thread)"));
    FAIL();
  } catch (const PragmaError& error) {
    EXPECT_EQ(error.line(), 2U);
    EXPECT_EQ(error.column(), 27U);
    EXPECT_STREQ(error.what(),
                 "k.cu:2:27: 'thread' is no argument of the kernel, nor defined by an earlier tune "
                 "or set\n#pragma kernel block_size(thread)\n                          ^~~~~~");
  }
}

TEST(Pragma, RefusesBadDirectives) {
  const std::pair<const char*, const char*> cases[] = {
      {"shared_memory(4)", "1:16: there is no directive 'shared_memory'"},
      {"tune(a=1) tune(a=2)", "1:31: the tunable 'a' is declared twice"},
      {"tune(a=1) default(2)", "1:21: the tunable 'a' has the default 2"},
      {"default(2)", "1:16: default must directly follow"},
      {"tune(a=n)", "1:23: a constant cannot depend on a kernel argument"},
      {"tune(a=)", "1:23: expected an expression, not ')'"},
      {"tune(a=1", "1:24: expected ',' or ')', but nothing follows"},
      {"tune(a=1.5)", "1:23: numbers must be decimal"},
      {"tune(a=9223372036854775808)", "1:23: this number overflows"},
      {"tune(a=1) problem_size(a)", "1:26: the problem size cannot depend on a tunable"},
      {"restriction(1, n)", "1:31: a restriction cannot depend on a kernel argument"},
      {"block_size(1, 1 / 0)", "1:30: division by zero"},
      {"block_size(1, 1, 1, 1)", "1:36: there are only three axes"},
      {"block_size(sqrt(4))", "1:27: there is no function 'sqrt'"},
      {"block_size(DEVICE_X)", "1:27: there is no device attribute 'X'"},
      {"tuning_key('open)", "1:27: expected an expression"},
      {"buffers(w[n])", "1:24: the kernel has no argument 'w'"}};
  for (const auto& bad : cases) EXPECT_REFUSED(parse(annotated(bad.first)), bad.second);
}

TEST(Pragma, RefusesBadDeclarations) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "2:1: expected a __global__ function"},
      {"__device__ void k() {}", "2:1: expected a __global__ function"},
      {"__global__ void k(int n {}", "2:18: this bracket is never closed"},
      {"__global__ void k() { {}", "2:21: this bracket is never closed"},
      {"template <int b = 1> __global__ void k();", "2:15: this template parameter has no value"},
      {"__global__ void k() {\n#pragma kernel set(b=1)\n}", "3:1: #pragma kernel belongs above"},
      {"#else\n#pragma kernel set(b=1)\n__global__ void k();", "3:1: #if cannot choose"},
      {"#define a 2\n__global__ void k() { f(a); }", "1:21: a #define has this name too"}};
  for (const auto& bad : cases) {
    EXPECT_REFUSED(parse(std::string("#pragma kernel tune(a=1)\n") + bad.first), bad.second);
  }
  EXPECT_REFUSED(parse(annotated(""), {"float"}), "takes 0 template arguments, but got 1");
  EXPECT_REFUSED(parse(""), "k.cu:1:1: no kernel 'k'");
}

TEST(Pragma, LimitsNesting) {
  EXPECT_EQ(parse(annotated("tuning_key(" + repeated("(", 90) + "7" + repeated(")", 91)))->key,
            "7");
  for (const char* level : {"(", "-", "ceil(", "1?", "1?1:", "1+"}) {
    EXPECT_REFUSED(parse(annotated("set(a=" + repeated(level, 20'000) + "1)")), "nested more than");
  }
  std::string doubling = "set(a0=n)";
  for (int i = 0; i < 64; ++i) {
    const std::string previous = "a" + std::to_string(i);
    doubling.append(" set(a").append(std::to_string(i + 1)).append("=");
    doubling.append(previous).append("+").append(previous).append(")");
  }
  EXPECT_REFUSED(parse(annotated(doubling)), "more than 10000 terms");
}

}  // namespace
}  // namespace warpgauge::detail
