#include "measure/shelf.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <stdexcept>

namespace warpgauge::detail {
namespace {

void add(const std::string& name, const std::string& item) {
  Shelf(own_shelf()).add(name, item.size(), [&](void* piece, std::size_t at, std::size_t bytes) {
    item.copy(static_cast<char*>(piece), bytes, at);
  });
}

std::optional<std::string> find(const std::string& name, std::size_t bytes) {
  const Shelf shelf(own_shelf());
  const auto pieces = shelf.find(name, bytes);
  if (!pieces) return std::nullopt;
  std::string item(bytes, '\0');
  (*pieces)(item.data(), 0, bytes / 2);
  (*pieces)(&item[bytes / 2], bytes / 2, bytes - bytes / 2);
  return item;
}

TEST(Shelf, GivesBackEachItemByItsNameAndSize) {
  std::mt19937 random(1);
  std::map<std::string, std::string> items;
  for (int i = 0; i < 20; ++i) {
    std::string& item = items["item " + std::to_string(i)];
    item.resize(random() % (i < 2 ? 3 << 20 : 40));
    for (char& byte : item) byte = static_cast<char>(random());
  }
  for (const auto& [name, item] : items) add(name, item);
  for (const auto& [name, item] : items) {
    EXPECT_EQ(find(name, item.size()), item) << name;
    EXPECT_FALSE(find(name, item.size() + 1)) << name;
  }
  EXPECT_FALSE(find("item x", items["item 5"].size()));
}

TEST(Shelf, KeepsNothingOfAnItemThatWasCutShort) {
  const auto fails_later = [](void* piece, std::size_t offset, std::size_t bytes) {
    if (offset != 0) throw std::runtime_error("cut short");
    std::fill_n(static_cast<char*>(piece), bytes, '\x01');
  };
  EXPECT_THROW(Shelf(own_shelf()).add("cut", 2 << 20, fails_later), std::runtime_error);
  EXPECT_FALSE(find("cut", 2 << 20));
  add("next", "a");
  add("after it", "b");
  EXPECT_EQ(find("next", 1), "a");
  EXPECT_EQ(find("after it", 1), "b");
}

TEST(Shelf, TakesNothingWhenFullOrAbsent) {
  const auto unread = [](void* /*piece*/, std::size_t /*offset*/, std::size_t /*bytes*/) {
    FAIL() << "the item was read";
  };
  Shelf(own_shelf()).add("large", Shelf::kMostBytes, unread);
  EXPECT_FALSE(find("large", Shelf::kMostBytes));
  const Shelf absent("");
  absent.add("small", 1, unread);
  EXPECT_FALSE(absent.find("small", 1));
}

}  // namespace
}  // namespace warpgauge::detail
