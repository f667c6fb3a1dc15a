// Element types at run time, so that filling and checking need no device code in users' files.
#pragma once

#include <cstddef>
#include <type_traits>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): CUDA's name

namespace warpgauge::detail {

enum class Encoding { ieee, bfloat, signed_integer, unsigned_integer, opaque };

struct Element {
  Encoding encoding;
  std::size_t bytes;
};

template <typename T>
constexpr Element element_of() {
  if (std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, __half>) {
    return {Encoding::ieee, sizeof(T)};
  }
  if (std::is_same_v<T, __nv_bfloat16>) return {Encoding::bfloat, sizeof(T)};
  if (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    return {std::is_signed_v<T> ? Encoding::signed_integer : Encoding::unsigned_integer, sizeof(T)};
  }
  return {Encoding::opaque, sizeof(T)};
}

}  // namespace warpgauge::detail
