#include "measure/tolerance.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace warpgauge::detail {
namespace {

TEST(DefaultTolerance, IsTheTypesOwnForValuesNearOneAndForZeros) {
  for (const Scale scale : {Scale{0.5, 1}, Scale{1e6, 1e7}, Scale{0, 0}}) {
    const Tolerance tolerance = default_tolerance({Encoding::ieee, 4}, scale);
    EXPECT_DOUBLE_EQ(tolerance.absolute, 1e-6);
    EXPECT_DOUBLE_EQ(tolerance.relative, 1e-5);
  }
  const Tolerance exact = default_tolerance({Encoding::signed_integer, 4}, {50, 99});
  EXPECT_EQ(exact.absolute + exact.relative, 0);
}

TEST(DefaultTolerance, NeverLetsZerosPass) {
  std::mt19937 random(23);
  std::uniform_real_distribution<double> exponent(-40, 10);
  std::uniform_real_distribution<double> share(1e-4, 1);
  for (const Element element :
       {Element{Encoding::ieee, 2}, Element{Encoding::ieee, 4}, Element{Encoding::ieee, 8},
        Element{Encoding::bfloat, 2}, Element{Encoding::e4m3, 1}, Element{Encoding::e5m2, 1}}) {
    for (int i = 0; i < 1000; ++i) {
      const double largest = std::exp2(exponent(random));
      const Tolerance tolerance = default_tolerance(element, {share(random) * largest, largest});
      ASSERT_LT(tolerance.absolute + tolerance.relative * largest, largest);
    }
  }
}

}  // namespace
}  // namespace warpgauge::detail
