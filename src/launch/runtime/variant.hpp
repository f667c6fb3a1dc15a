// One configuration of a kernel, ready to launch on one device.
#pragma once

#include <atomic>
#include <set>
#include <string>

#include <warpgauge/launch/arguments.hpp>

#include "launch/compile/compiler.hpp"
#include "launch/describe/spec.hpp"

namespace warpgauge::detail {

struct LaunchDevice {
  explicit LaunchDevice(int device_ordinal);

  [[nodiscard]] int architecture() const { return 10 * properties.major + properties.minor; }

  int ordinal;
  cudaDeviceProp properties{};
  DeviceAttributes attributes;
};

/// Thread-safe, except for check_types().
class KernelVariant {
 public:
  /// Compiles and loads. `device` must be the current one, and outlive this.
  KernelVariant(const KernelSpec& spec, const Parameters& configuration,
                const LaunchDevice& device);

  [[nodiscard]] const cudaFuncAttributes& attributes() const { return attributes_; }
  [[nodiscard]] const std::vector<KernelParameter>& parameters() const {
    return code_->compiled().parameters;
  }

  /// These two throw std::invalid_argument.
  void check_types(const ArgumentList& arguments) const;
  void check_fits(const Geometry& shape) const;

  void queue(const Geometry& shape, const ArgumentList& arguments, cudaStream_t stream) const;

 private:
  const LaunchDevice& device_;
  std::string name_;
  const LoadedKernel* code_ = nullptr;
  cudaFuncAttributes attributes_{};

  mutable std::set<const ArgumentType*> checked_;  // the signatures that passed
  mutable std::atomic<bool> opted_in_{false};
};

}  // namespace warpgauge::detail
