#include "tune/compile_pool.hpp"

#include "jit/runtime/compiler.hpp"
#include "tune/runtime_benchmark.hpp"

namespace warpgauge::detail {

CompilePool::CompilePool(const KernelSpec& spec, std::vector<Parameters> configurations,
                         const cudaDeviceProp& device, int jobs)
    : configurations_(std::move(configurations)), reasons_(configurations_.size()) {
  const auto work = [this, &spec, attributes = device_attributes(device),
                     architecture = 10 * device.major + device.minor] {
    for (std::size_t i = next_++; i < configurations_.size(); i = next_++) {
      try {
        compile(compile_request(spec, configurations_[i], attributes), architecture);
        reasons_[i].set_value("");
      } catch (const CompileError& error) {
        reasons_[i].set_value(compile_skip_reason(error));
      } catch (const std::exception& error) {
        reasons_[i].set_value(error.what());
      }
    }
  };
  while (threads_.size() < std::min<std::size_t>(jobs, configurations_.size())) {
    threads_.push_back(std::async(std::launch::async, work));
  }
}

}  // namespace warpgauge::detail
