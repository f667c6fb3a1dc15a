// Keeps kernels for code that has nowhere to keep them.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <warpgauge/launch/builder.hpp>
#include <warpgauge/launch/kernel.hpp>
#include <warpgauge/launch/source.hpp>
#include <warpgauge/parameters.hpp>

namespace warpgauge {

/// Thread-safe. A kernel that it returns serves every device, and may outlive the registry.
class KernelRegistry {
 public:
  KernelRegistry();
  KernelRegistry(const KernelRegistry&) = delete;
  KernelRegistry& operator=(const KernelRegistry&) = delete;
  ~KernelRegistry();

  /// The kernel known as `descriptor`. `describe` runs only while there is none.
  WisdomKernel get(const std::string& descriptor, const std::function<KernelBuilder()>& describe);
  /// The kernel that pragma_kernel() describes for these arguments, parsed once.
  WisdomKernel pragma(const std::string& name, const KernelSource& source,
                      const Values& template_args = {});

 private:
  struct Kernels;
  std::unique_ptr<Kernels> kernels_;
};

/// One for the whole process.
KernelRegistry& default_registry();

}  // namespace warpgauge
