#include "trace/kept_code.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "common/hash.hpp"
#include "device/cuda/cubin.hpp"

namespace warpgauge::detail {
namespace {

std::string content(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

TEST(KeptCode, WritesAModuleWithItsKernelsOnlyWhenAsked) {
  std::string folder = testing::TempDir() + "kept-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const std::string cubin = content(CUBIN_PREFIX "0.cubin");
  KeptCode kept(folder);
  kept.add(cubin);
  EXPECT_TRUE(std::filesystem::is_empty(folder));
  kept.write();
  const std::string stem = folder + "/" + hash_text(cubin);
  const auto kernels = kernels_in(cubin);
  EXPECT_EQ(content(stem + ".cubin"), cubin);
  EXPECT_EQ(content(stem + ".kernels"), kernels.at("edited").fingerprint + " edited\n" +
                                            kernels.at("with_stack").fingerprint + " with_stack\n");
  EXPECT_EQ(std::filesystem::remove_all(folder), 3);

  kept.add(cubin);
  kept.write();
  EXPECT_FALSE(std::filesystem::exists(folder));
}

}  // namespace
}  // namespace warpgauge::detail
