#include <driver_types.h>

#include <limits>

#include "launch/describe/evaluate.hpp"
#include "support.hpp"

namespace warpgauge::detail {
namespace {

constexpr std::int64_t kHighest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();

std::string result(const Expr& expr) {
  return code_text(evaluate(expr));
}

TEST(Expr, ComputesAsCppDoes) {
  EXPECT_EQ(result(Expr(-7) / 2), "-3");
  EXPECT_EQ(result(Expr(-7) % 2), "-1");
  EXPECT_EQ(result(Expr(kLowest) % -1), "0");
  EXPECT_EQ(result(Expr(7) / 2.0 - 0.5), "3.0");
  EXPECT_EQ(result(Expr(7.5) % 2), "1.5");
  EXPECT_EQ(result(round(Expr(2.5)) * 100 + ceil(Expr(2.1)) * 10 + floor(Expr(2.9))), "332");
  EXPECT_EQ(result(div_ceil(kHighest, 2)), "4611686018427387904");
  EXPECT_EQ(result(Expr(kHighest) > kHighest - 1), "1");
  EXPECT_EQ(result(Expr("a") + "b" == "ab" && Expr("1") != 1), "1");
  EXPECT_EQ(result(select(2, {"a", "b", "c"})), "c");
  EXPECT_EQ(result(ifelse(5, "yes", "no")), "yes");
}

TEST(Expr, RefusesWhatHasNoValue) {
  for (const Expr& expr : {Expr(kHighest) + 1, Expr(kLowest) - 1, Expr(kHighest) * 2,
                           -Expr(kLowest), Expr(kLowest) / -1, ceil(Expr(1e19)), Expr(1e308) * 9}) {
    EXPECT_REFUSED(evaluate(expr), "overflow");
  }
  for (const Expr& expr : {Expr(1) / 0, Expr(1) % 0, Expr(1.0) / 0, div_ceil(1, 0)}) {
    EXPECT_REFUSED(evaluate(expr), "division by zero");
  }
  EXPECT_REFUSED(evaluate(Expr("a") * 2), "used as a number");
  EXPECT_REFUSED(evaluate(select(-1, {1, 2})), "no option -1");
  EXPECT_REFUSED(evaluate(select(2, {1, 2})), "no option 2");
  EXPECT_REFUSED(evaluate(Expr(std::string(4096, 'x')) + "x"), "grows beyond");
  EXPECT_REFUSED(device_attribute("COLOUR"), "no device attribute");
}

TEST(Expr, SkipsBranchesThatAreNotTaken) {
  const Expr broken = Expr(1) / 0;
  EXPECT_EQ(result(Expr(0) && broken), "0");
  EXPECT_EQ(result(Expr(3) || broken), "1");
  EXPECT_EQ(result(ifelse(0, broken, 2)), "2");
  EXPECT_EQ(fold(ifelse(arg(0), broken, Expr(1) + 1), {}).text(), "select(arg0 != 0, 2, 1 / 0)");
}

TEST(Expr, LimitsNestingAndSize) {
  Expr deep = 1;
  for (int i = 1; i < 100; ++i) deep = deep + 1;
  EXPECT_EQ(result(deep), "100");
  EXPECT_REFUSED(deep + 1, "nested more than 100");

  Expr wide = 1;
  for (int i = 0; i < 12; ++i) wide = wide + wide;
  EXPECT_REFUSED(wide + wide, "more than 10000 terms");
}

TEST(Expr, ReadsArgumentsOfEveryWidth) {
  enum class Mode : short { third = 3 };
  TestArguments values(std::int8_t{-1}, std::uint32_t{4'000'000'000}, 0.5F, true, Mode::third,
                       ~std::uint64_t{0}, kPointer);
  const ArgumentView view = values.view();
  const auto read = [&](std::size_t index) {
    return evaluate(arg(index), {nullptr, nullptr, &view});
  };
  EXPECT_EQ((Values{read(0), read(1), read(2), read(3), read(4)}),
            (Values{-1, 4'000'000'000, 0.5, 1, 3}));
  EXPECT_REFUSED(read(5), "overflow");
  EXPECT_REFUSED(read(6), "not a number");
  EXPECT_REFUSED(read(7), "no argument 7");
  EXPECT_REFUSED(view.get<int>(2), "not of the type");
}

TEST(Expr, ReadsTheDevice) {
  cudaDeviceProp properties{};
  properties.maxGridSize[1] = 65535;
  properties.sharedMemPerMultiprocessor = 233472;
  const DeviceAttributes device = device_attributes(properties);
  EXPECT_EQ(evaluate(device_attribute("MAX_GRID_DIM_Y"), {nullptr, &device}), 65535);
  EXPECT_EQ(evaluate(device_attribute("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR"), {nullptr, &device}),
            233472);
}

}  // namespace
}  // namespace warpgauge::detail
