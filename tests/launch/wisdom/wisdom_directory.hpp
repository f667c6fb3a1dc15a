#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

/// A temporary directory of wisdom files.
class WisdomDirectory {
 public:
  WisdomDirectory() { EXPECT_NE(mkdtemp(path.data()), nullptr); }
  WisdomDirectory(const WisdomDirectory&) = delete;
  WisdomDirectory& operator=(const WisdomDirectory&) = delete;
  ~WisdomDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  [[nodiscard]] std::string file() const { return path + "/scale.wisdom"; }
  void write(const std::string& text) const { std::ofstream(file(), std::ios::binary) << text; }

  std::string path = testing::TempDir() + "wisdom-XXXXXX";
};

/// The header of the key `scale`. The texts are the contents of JSON lists, here and below.
inline std::string header(const std::string& names = R"("block")") {
  return R"({"version":"1.0","objective":"time","key":"scale","tunable_parameters":[)" + names +
         "]}\n";
}

inline std::string record(const std::string& config, const std::string& size = "1000",
                          const std::string& gpu = "Mine", int capability = 90,
                          const std::string& rest = R"("time":1)") {
  return R"({"config":[)" + config + R"(],"problem_size":[)" + size +
         R"(],"environment":{"device_name":")" + gpu + R"(","compute_capability":)" +
         std::to_string(capability) + "}," + rest + "}\n";
}
