#include "device/cards.hpp"

#include <gtest/gtest.h>

#include <array>

namespace warpgauge::detail {
namespace {

TEST(Cards, UuidsReadAsTheVendorsToolsPrintThem) {
  EXPECT_EQ(nvidia_uuid("\x01\x23\x45\x67\x89\xab\xcd\xef\x01\x23\x45\x67\x89\xab\xcd\xef"),
            "GPU-01234567-89ab-cdef-0123-456789abcdef");
  EXPECT_EQ(amd_uuid("0123456789abcdef and no terminator", 0, 3, 0), "GPU-0123456789abcdef");
}

TEST(Cards, CardsWithoutASerialNumberStillDiffer) {
  const std::array<char, 16> none = {'X', 'X'};
  EXPECT_NE(amd_uuid(none.data(), 0, 3, 0), amd_uuid(none.data(), 0, 4, 0));
}

TEST(Cards, TheFlushCoversTheInfinityCache) {
  EXPECT_EQ(amd_cache_bytes(amd_architecture("gfx90a:sramecc+:xnack-")) >> 20, 8U);
  EXPECT_EQ(amd_cache_bytes("gfx1100") >> 20, 128U);
  for (const char* architecture : {"gfx942", "gfx950", "gfx1250", "a later card"}) {
    EXPECT_EQ(amd_cache_bytes(architecture) >> 20, 256U) << architecture;
  }
}

TEST(Cards, ThePeakBandwidthIsKnownOnlyForHbm2) {
  EXPECT_TRUE(amd_has_hbm2("gfx90a"));
  EXPECT_FALSE(amd_has_hbm2("gfx942"));
  EXPECT_FALSE(amd_has_hbm2("gfx1100"));
}

}  // namespace
}  // namespace warpgauge::detail
