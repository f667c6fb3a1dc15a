#include "measure/deck.hpp"

#include <gtest/gtest.h>

#include <set>

namespace warpgauge::detail {
namespace {

TEST(Deck, DrawsEveryNumberOnceInEachPassWhateverWasDrawnBefore) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a repeatable test
  Deck deck;
  for (const std::size_t count : {5, 32, 1, 13, 2}) {
    for (int pass = 0; pass < 3; ++pass) {
      std::set<std::size_t> drawn;
      for (std::size_t i = 0; i < count; ++i) drawn.insert(deck.draw(count, random));
      EXPECT_EQ(drawn.size(), count);
      EXPECT_EQ(*drawn.rbegin(), count - 1);
    }
    deck.draw(count, random);
  }
}

TEST(Deck, ShufflesAnewForEachPass) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a repeatable test
  Deck deck;
  std::set<std::vector<std::size_t>> orders;
  for (int pass = 0; pass < 10; ++pass) {
    std::vector<std::size_t> order(16);
    for (std::size_t& each : order) each = deck.draw(order.size(), random);
    orders.insert(order);
  }
  EXPECT_EQ(orders.size(), 10);
}

}  // namespace
}  // namespace warpgauge::detail
