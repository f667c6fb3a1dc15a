#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "launch/describe/spec.hpp"

namespace warpgauge {

inline void PrintTo(const Value& value, std::ostream* out) {
  *out << value.text();
}

namespace detail {

/// Owns the values behind an ArgumentView.
template <typename... Types>
class TestArguments {
 public:
  explicit TestArguments(Types... values) : values_(values...) {
    std::apply(
        [&](Types&... value) {
          slots_ = {ArgumentSlot{&value, sizeof(Types), argument_kind<Types>()}...};
        },
        values_);
  }
  TestArguments(const TestArguments&) = delete;

  ArgumentView view() { return {slots_.data(), slots_.size()}; }

 private:
  std::tuple<Types...> values_;
  std::vector<ArgumentSlot> slots_;
};

inline float* const kPointer = nullptr;

inline DeviceAttributes test_device() {
  DeviceAttributes device;
  device.warp_size = 32;
  device.max_threads_per_block = 1024;
  device.multiprocessor_count = 132;
  return device;
}

/// "grid / block / shared bytes" for one launch.
inline std::string shape_of(const KernelSpec& spec, const Parameters& configuration,
                            const ArgumentView& arguments) {
  const Geometry shape =
      geometry(spec, configuration, problem_size(spec, arguments), arguments, test_device());
  const auto text = [](dim3 size) {
    return std::to_string(size.x) + "," + std::to_string(size.y) + "," + std::to_string(size.z);
  };
  return text(shape.grid) + " / " + text(shape.block) + " / " + std::to_string(shape.shared_bytes);
}

template <typename F>
testing::AssertionResult refuses(const F& action, const std::string& words) {
  try {
    action();
  } catch (const std::invalid_argument& error) {
    if (std::string(error.what()).find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "it says: " << error.what();
  }
  return testing::AssertionFailure() << "it is accepted";
}

#define EXPECT_REFUSED(expression, words) \
  EXPECT_TRUE(refuses([&] { static_cast<void>(expression); }, words))

}  // namespace detail
}  // namespace warpgauge
