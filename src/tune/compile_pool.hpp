// Compiles ahead of the worker, which then finds each kernel in the cache on disk.
#pragma once

#include <atomic>
#include <future>
#include <string>
#include <vector>

#include "jit/describe/spec.hpp"

namespace warpgauge::detail {

class CompilePool {
 public:
  /// Starts on the configurations, in order, with up to `jobs` threads.
  CompilePool(const KernelSpec& spec, std::vector<Parameters> configurations,
              const cudaDeviceProp& device, int jobs);
  CompilePool(const CompilePool&) = delete;
  CompilePool& operator=(const CompilePool&) = delete;
  /// Waits for the compilations under way, and starts no more.
  ~CompilePool() { next_ = configurations_.size(); }

  /// Why the configuration must be skipped, or nothing. Call it once for each.
  std::string wait(std::size_t index) { return reasons_[index].get_future().get(); }

 private:
  std::vector<Parameters> configurations_;
  std::vector<std::promise<std::string>> reasons_;
  std::atomic<std::size_t> next_{0};
  std::vector<std::future<void>> threads_;  // last, so that they end first
};

}  // namespace warpgauge::detail
