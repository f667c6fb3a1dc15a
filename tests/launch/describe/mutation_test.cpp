#include <gtest/gtest.h>

#include <random>

#include "launch/describe/source_file.hpp"
#include "pragma_fuzzer.hpp"

namespace warpgauge::detail {
namespace {

/// Drops a piece, overwrites a character, or copies a piece elsewhere.
void mutate(std::string& text, std::mt19937& random) {
  constexpr std::string_view kCharacters = "(){}[]<>,;:?=+-*/%!\"'\\#\n\r 019ak\xC3";
  const std::size_t place = random() % text.size();
  const std::size_t length = 1 + random() % 12;
  switch (random() % 3) {
    case 0:
      text.erase(place, length);
      break;
    case 1:
      text[place] = kCharacters[random() % kCharacters.size()];
      break;
    default:
      text.insert(place, text.substr(random() % text.size(), length));
  }
}

TEST(Mutations, AreDescribedOrRefusedCleanly) {
  constexpr int kMutants = 500;
  std::mt19937 random(1);
  for (const char* name : {"twice.txt", "directives.txt", "scopes.txt", "capture.txt"}) {
    const std::string seed = read_source(name, SEED_DIRECTORY).text;
    ASSERT_TRUE(check_description(seed)) << name;
    int accepted = 0;
    for (int i = 0; i < kMutants; ++i) {
      std::string mutant = seed;
      for (int edits = 0; edits <= i % 3; ++edits) mutate(mutant, random);
      ASSERT_NO_THROW(accepted += check_description(mutant) ? 1 : 0) << mutant;
    }
    EXPECT_GT(accepted, 0) << name;
    EXPECT_LT(accepted, kMutants) << name;
  }
}

}  // namespace
}  // namespace warpgauge::detail
