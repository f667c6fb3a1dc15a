#include "device/cuda/cubin.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <sstream>

namespace warpgauge::detail {
namespace {

/// Of fingerprinted.cu or launching.cu, compiled with EDIT set to `edit`.
std::string cubin(int edit) {
  std::ostringstream bytes;
  bytes << std::ifstream(CUBIN_PREFIX + std::to_string(edit) + ".cubin", std::ios::binary).rdbuf();
  return bytes.str();
}

std::string fingerprint(int edit, const std::string& kernel) {
  return kernels_in(cubin(edit)).at(kernel).fingerprint;
}

TEST(Cubin, OnlyTheEditedKernelsFingerprintChanges) {
  EXPECT_NE(fingerprint(0, "edited"), fingerprint(1, "edited"));
  EXPECT_EQ(fingerprint(0, "with_stack"), fingerprint(1, "with_stack"));
}

TEST(Cubin, AConstantsValueIsPartOfTheFingerprint) {
  EXPECT_NE(fingerprint(0, "edited"), fingerprint(2, "edited"));
}

TEST(Cubin, AFingerprintCoversWhatTheKernelLaunches) {
  EXPECT_NE(fingerprint(3, "parent"), fingerprint(4, "parent"));
}

TEST(Cubin, AKernelThatLaunchesAGraphHasNoFingerprint) {
  EXPECT_EQ(fingerprint(5, "parent"), "");
}

TEST(Cubin, GivesEachKernelsLocalMemory) {
  const auto kernels = kernels_in(cubin(0));
  EXPECT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels.at("edited").local_bytes, 0);
  EXPECT_EQ(kernels.at("with_stack").local_bytes, 256);
}

TEST(Cubin, ADamagedFileGivesNoMoreKernelsThanItHad) {
  const std::string whole = cubin(0);
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): seeded to repeat
  for (int i = 0; i < 500; ++i) {
    std::string damaged = whole.substr(0, i % 2 == 0 ? whole.size() : 1 + random() % whole.size());
    damaged[random() % damaged.size()] = static_cast<char>(random());
    EXPECT_LE(kernels_in(damaged).size(), 2);
  }
}

}  // namespace
}  // namespace warpgauge::detail
