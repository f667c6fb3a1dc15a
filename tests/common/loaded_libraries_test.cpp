#include "common/loaded_libraries.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace warpgauge::detail {
namespace {

TEST(LoadedLibraries, AreListedAgainOnlyOnceAnotherWasOpened) {
  std::string folder = testing::TempDir() + "libraries-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const auto listed = [&] {
    setenv("WARPGAUGE_CODE_DIR", folder.c_str(), 1);
    list_loaded_libraries();
    unsetenv("WARPGAUGE_CODE_DIR");
    std::ostringstream text;
    text << std::ifstream(folder + "/libraries").rdbuf();
    return text.str();
  };
  const std::string first = listed();
  EXPECT_NE(first.find("/libc.so.6\n"), std::string::npos);
  EXPECT_EQ(listed(), first);
  ASSERT_NE(dlopen("libBrokenLocale.so.1", RTLD_LAZY), nullptr);
  EXPECT_NE(listed().find("/libBrokenLocale.so.1\n"), std::string::npos);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace warpgauge::detail
