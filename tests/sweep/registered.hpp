#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include <warpgauge/benchmark.hpp>

#include "sweep/expand.hpp"
#include "sweep/registry.hpp"

namespace warpgauge::detail {

using Names = std::vector<std::string>;

/// Starts each test with an empty registry.
class Registered : public testing::Test {
 protected:
  void SetUp() override { registry().clear(); }

  static Benchmark add(const std::string& name) {
    return register_benchmark(name, [](Case& /*c*/) {});
  }

  static Names names_of(const std::vector<Configuration>& configurations) {
    Names names;
    for (const Configuration& configuration : configurations)
      names.push_back(configuration.base_name());
    return names;
  }
};

}  // namespace warpgauge::detail
