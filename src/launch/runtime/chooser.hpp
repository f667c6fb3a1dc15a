// Chooses a kernel's configuration for a device and a problem size.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <warpgauge/launch/kernel.hpp>

#include "launch/runtime/variant.hpp"

namespace warpgauge::detail {

struct LaunchPlan {
  const KernelVariant* variant;  // lives as long as the Chooser
  KernelChoice choice;
  ProblemSize problem;
  Geometry shape;
  /// The wisdom is for this very GPU, problem size and source, and has every tunable.
  bool tuned = false;
};

/// Not thread-safe.
class Chooser {
 public:
  /// With `fixed`, always that. Otherwise `wisdom`, or what is found for the kernel's key.
  Chooser(const KernelSpec& spec, const std::optional<Parameters>& fixed,
          std::optional<Wisdom> wisdom);

  /// `device` must be the current one.
  LaunchPlan choose(int device, const ProblemSize& problem, const ArgumentView& arguments);

 private:
  struct Job {
    const LaunchDevice& device;
    const ProblemSize& problem;
    const ArgumentView& arguments;
  };

  std::optional<LaunchPlan> from_wisdom(const Job& job, std::string& why_not);
  std::optional<Parameters> by_occupancy(const Job& job, const Tunable& block);
  LaunchPlan plan(const Job& job, KernelChoice choice);

  [[nodiscard]] bool suits(const Job& job, const Parameters& configuration) const;
  const KernelVariant& variant(const LaunchDevice& device, const Parameters& configuration);
  void warn_once(const std::string& message);

  const KernelSpec& spec_;
  std::optional<Parameters> fixed_;
  std::optional<Wisdom> wisdom_;
  std::string source_hash_;
  std::optional<std::string> headers_hash_;  // read when the kernel is first compiled
  std::map<int, LaunchDevice> devices_;
  std::map<std::pair<int, std::string>, KernelVariant> variants_;
  std::set<std::string> warnings_;
};

}  // namespace warpgauge::detail
