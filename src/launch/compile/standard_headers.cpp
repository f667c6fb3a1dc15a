#include "launch/compile/standard_headers.hpp"

#include <fmt/format.h>

#include <sstream>

#include "launch/compile/nvrtc.hpp"

namespace warpgauge::detail {
namespace {

constexpr const char* kRealLimits = R"(
#ifndef FLT_MAX
#define FLT_MANT_DIG 24
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_MANT_DIG 53
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#endif
)";

constexpr const char* kMathConstants = R"(
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fffffff)
#endif
#ifndef HUGE_VALF
#define HUGE_VALF INFINITY
#endif
#ifndef HUGE_VAL
#define HUGE_VAL ((double)INFINITY)
#endif
#ifndef M_PI
#define M_E 2.71828182845904523536
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_LOG10E 0.43429448190325182765
#define M_LOG2E 1.44269504088896340736
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif
)";

// The offsetof of the toolkit's headers is no constant expression, so this one replaces it.
constexpr const char* kOffsetOf = R"(
#undef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
)";
// Before CUDA 13 those headers define it even if it exists, so they must come first.
constexpr const char* kToolkitOffsetOf = R"(
#if __has_include(<cuda/std/cstddef>)
#include <cuda/std/cstddef>
#endif
)";

// CUDA 13.0 has no <cuda/std/algorithm>.
constexpr const char* kAlgorithm = R"(#pragma once
namespace std {
template <class T> __device__ constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> __device__ constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> __device__ constexpr const T& clamp(const T& v, const T& low, const T& high) {
  return v < low ? low : high < v ? high : v;
}
}
)";

std::vector<SourceText> make_headers() {
  std::vector<SourceText> headers{{"algorithm", kAlgorithm}};
  // <name.h> and <cname>. NVRTC declares the functions itself, in the global namespace alone.
  const auto add_c = [&](const char* name, const std::string& code, const char* exported) {
    std::string text = fmt::format("#pragma once\n{}\nnamespace std {{\n", code);
    std::istringstream words(exported);
    for (std::string word; words >> word;) text += fmt::format("using ::{};\n", word);
    headers.push_back({fmt::format("{}.h", name), text + "}\n"});
    headers.push_back({fmt::format("c{}", name), fmt::format("#include <{}.h>\n", name)});
  };
  add_c("assert", "", "");
  add_c("float", kRealLimits, "");
  add_c("limits", "#include <cuda/std/climits>", "");
  add_c("math", kMathConstants,
        "abs acos asin atan atan2 cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs floor "
        "fma fmax fmin fmod hypot isfinite isinf isnan log log10 log1p log2 pow rint round signbit "
        "sin sinh sqrt tan tanh trunc ldexp frexp lrint lround modf nearbyint remainder "
        "ceilf cosf expf fabsf floorf fmaf fmaxf fminf logf powf sinf sqrtf tanhf");
  add_c("stddef", std::string(nvrtc().version < 13000 ? kToolkitOffsetOf : "") + kOffsetOf,
        "ptrdiff_t size_t");
  add_c("stdint", "#include <cuda/std/cstdint>",
        "int8_t int16_t int32_t int64_t intptr_t uint8_t uint16_t uint32_t uint64_t uintptr_t");
  add_c("stdio", "", "printf");
  add_c("stdlib", "", "abs free malloc size_t");
  add_c("string", "", "memcpy memset size_t");
  for (const char* name : {"array", "limits", "tuple", "type_traits", "utility"}) {
    headers.push_back(
        {name,
         fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace cuda::std; }}\n",
                     name)});
  }
  return headers;
}

}  // namespace

const std::vector<SourceText>& standard_headers() {
  static const std::vector<SourceText> headers = make_headers();
  return headers;
}

}  // namespace warpgauge::detail
