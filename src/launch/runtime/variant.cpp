#include "launch/runtime/variant.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include <warpgauge/gpu_error.hpp>

#include "common/launch_limits.hpp"

namespace warpgauge::detail {

LaunchDevice::LaunchDevice(int device_ordinal) : ordinal(device_ordinal) {
  WARPGAUGE_CHECK(cudaGetDeviceProperties(&properties, ordinal));
  attributes = device_attributes(properties);
}

KernelVariant::KernelVariant(const KernelSpec& spec, const Parameters& configuration,
                             const LaunchDevice& device)
    : device_(device) {
  const CompileRequest request = compile_request(spec, configuration, device.attributes);
  name_ = request.name_expression;
  code_ = &load_until_exit(compile(request, device.architecture()));
  WARPGAUGE_CHECK(cudaFuncGetAttributes(&attributes_, code_->handle()));
}

void KernelVariant::check_types(const ArgumentList& arguments) const {
  if (arguments.size != 0 && checked_.count(arguments.types) != 0) return;
  check_arguments(name_, parameters(), arguments.types, arguments.size);
  if (arguments.size != 0) checked_.insert(arguments.types);
}

void KernelVariant::check_fits(const Geometry& shape) const {
  const std::string obstacle = launch_obstacle(
      Shape(shape.grid, shape.block).shared(shape.shared_bytes), attributes_, device_.properties);
  if (obstacle.empty()) return;
  throw std::invalid_argument(
      fmt::format("cannot launch {} on {}: {}", name_, &device_.properties.name[0], obstacle));
}

void KernelVariant::queue(const Geometry& shape, const ArgumentList& arguments,
                          cudaStream_t stream) const {
  if (shape.shared_bytes + attributes_.sharedSizeBytes > device_.properties.sharedMemPerBlock &&
      !opted_in_.load()) {
    // All there is, so that no launch can lower the limit under another.
    WARPGAUGE_CHECK(cudaKernelSetAttributeForDevice(
        code_->kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize,
        static_cast<int>(dynamic_shared_limit(attributes_, device_.properties)), device_.ordinal));
    opted_in_ = true;
  }
  const cudaError_t result = cudaLaunchKernel(code_->handle(), shape.grid, shape.block,
                                              arguments.addresses, shape.shared_bytes, stream);
  if (result != cudaSuccess) throw CudaError(result, "launching " + name_);
}

}  // namespace warpgauge::detail
