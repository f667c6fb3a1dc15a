// Element types at run time, so that filling and checking need no device code in users' files.
#pragma once

#include <cstddef>
#include <type_traits>

#include <warpgauge/platform.hpp>

namespace warpgauge::detail {

enum class Encoding { ieee, bfloat, e4m3, e5m2, signed_integer, unsigned_integer, opaque };

struct Element {
  Encoding encoding;
  std::size_t bytes;
};

template <typename T>
constexpr Element element_of() {
  if (std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, __half>) {
    return {Encoding::ieee, sizeof(T)};
  }
  if (gpu::kIsBfloat<T>) return {Encoding::bfloat, sizeof(T)};
  if (gpu::kIsE4m3<T>) return {Encoding::e4m3, sizeof(T)};
  if (gpu::kIsE5m2<T>) return {Encoding::e5m2, sizeof(T)};
  if (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    return {std::is_signed_v<T> ? Encoding::signed_integer : Encoding::unsigned_integer, sizeof(T)};
  }
  return {Encoding::opaque, sizeof(T)};
}

}  // namespace warpgauge::detail
