#include "sweep/heuristic.hpp"

#include "registered.hpp"

namespace warpgauge::detail {
namespace {

using Heuristic = Registered;

TEST_F(Heuristic, ChangesTheOutermostBlockAxis) {
  add("k").tune("block_x", {16, 48}).tune("block_y", {2, 4});
  const auto all = expand(registry());
  EXPECT_EQ(with_threads(all[0], 1024).value_or(all[0]).base_name(), "k/block_x:16/block_y:64");
  EXPECT_FALSE(with_threads(all[2], 1024));
  EXPECT_EQ(curve_of(all[0]), curve_of(all[1]));
  EXPECT_NE(curve_of(all[0]), curve_of(all[2]));
}

TEST_F(Heuristic, NeedsABlockAxis) {
  add("k").tune("items", {1});
  EXPECT_FALSE(with_threads(expand(registry())[0], 256));
}

TEST_F(Heuristic, AddsOnlyWhatTheRegistrationAllows) {
  add("open").tune("block", {32}).where([](const Parameters& p) { return p.get("block") <= 512; });
  add("listed").tune_list({"block"}, {{32}});
  const auto addable = [all = expand(registry())](std::size_t index, std::size_t threads) {
    const auto picked = with_threads(all[index], threads);
    return picked && can_add(*picked);
  };
  EXPECT_TRUE(addable(0, 512));
  EXPECT_FALSE(addable(0, 1024));
  EXPECT_FALSE(addable(1, 512));
}

}  // namespace
}  // namespace warpgauge::detail
