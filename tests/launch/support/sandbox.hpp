#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <warpgauge/launch.hpp>

/// Runs a test in an empty working directory, with an empty disk cache and none of the launcher's
/// variables set.
class Sandbox : public testing::Test {
 public:
  Sandbox() {
    std::string name = (std::filesystem::temp_directory_path() / "warpgauge-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    directory = name;
    std::filesystem::current_path(directory);
    clear_variables();
    setenv("WARPGAUGE_KERNEL_CACHE", (directory / "cache").c_str(), 1);
  }
  ~Sandbox() override {
    std::error_code ignored;
    std::filesystem::current_path(previous_, ignored);
    std::filesystem::remove_all(directory, ignored);
  }

 protected:
  static void write(const std::filesystem::path& path, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
    std::ofstream(path, std::ios::binary) << text;
  }

  static std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
    std::error_code absent;
    return {std::filesystem::directory_iterator(folder, absent), {}};
  }

  std::filesystem::path directory;

 private:
  static void clear_variables() {
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string text = *entry;
      if (text.rfind("WARPGAUGE_", 0) == 0 || text.rfind("KERNEL_LAUNCHER_", 0) == 0) {
        names.push_back(text.substr(0, text.find('=')));
      }
    }
    for (const std::string& name : names) unsetenv(name.c_str());
  }

  std::filesystem::path previous_ = std::filesystem::current_path();
};

template <typename Error, typename Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

template <typename Action>
std::string stderr_of(const Action& action) {
  testing::internal::CaptureStderr();
  EXPECT_NO_THROW(action());
  return testing::internal::GetCapturedStderr();
}

#define EXPECT_HOLDS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// `default_clause` is empty, or such as "default(64)".
inline warpgauge::KernelBuilder twice(const std::string& default_clause = "") {
  const std::string code = "#pragma kernel tune(threads=64, 128, 256) " + default_clause + R"(
#pragma kernel block_size(threads) problem_size(count) buffers(v[count])
template <typename T>
__global__ void twice(int count, T* v) {
  int i = blockIdx.x * threads + threadIdx.x;
  if (i < count) v[i] += v[i];
})";
  return warpgauge::pragma_kernel("twice", warpgauge::KernelSource::text(code), {"float"});
}

/// A wisdom file for twice(): one line for each pair of a problem size and a block.
inline std::string twice_wisdom(const std::string& key, const std::string& gpu,
                                const std::vector<std::pair<int, int>>& blocks_by_size) {
  std::string text = R"({"version":"1.0","objective":"time","tunable_parameters":["threads"],)";
  text += R"("key":")" + key + "\"}\n";
  for (const auto& [size, block] : blocks_by_size) {
    text += R"({"config":[)" + std::to_string(block) + R"(],"problem_size":[)" +
            std::to_string(size) + R"(],"time":1,"environment":{"device_name":")" + gpu + "\"}}\n";
  }
  return text;
}
