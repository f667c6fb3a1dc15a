#include "jit/runtime/variant.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <stdexcept>

#include <warpgauge/cuda_error.hpp>

namespace warpgauge::detail {
namespace {

/// Code stays loaded until the process ends, because a stream or a graph may hold a launch for
/// longer than the application holds the kernel.
std::shared_ptr<const LoadedKernel> load_for_good(
    const std::shared_ptr<const CompiledKernel>& compiled) {
  static std::mutex mutex;
  static std::map<const CompiledKernel*, std::shared_ptr<const LoadedKernel>> loaded;
  const std::lock_guard lock(mutex);
  std::shared_ptr<const LoadedKernel>& code = loaded[compiled.get()];
  if (!code) code = std::make_shared<const LoadedKernel>(compiled);
  return code;
}

std::string text_of(dim3 extents) {
  return fmt::format("{}x{}x{}", extents.x, extents.y, extents.z);
}

bool within(dim3 extents, const int (&limits)[3]) {
  return extents.x <= static_cast<unsigned>(limits[0]) &&
         extents.y <= static_cast<unsigned>(limits[1]) &&
         extents.z <= static_cast<unsigned>(limits[2]);
}

}  // namespace

LaunchDevice::LaunchDevice(int device_ordinal) : ordinal(device_ordinal) {
  WARPGAUGE_CHECK(cudaGetDeviceProperties(&properties, ordinal));
  attributes = device_attributes(properties);
}

KernelVariant::KernelVariant(const KernelSpec& spec, Parameters configuration,
                             const LaunchDevice& device)
    : configuration_(std::move(configuration)), device_(device) {
  const CompileRequest request = compile_request(spec, configuration_, device.attributes);
  name_ = request.name_expression;
  code_ = load_for_good(compile(request, device.architecture()));
  WARPGAUGE_CHECK(cudaFuncGetAttributes(&attributes_, code_->handle()));
}

void KernelVariant::check_types(const ArgumentList& arguments) const {
  for (const auto& checked : checked_) {
    if (arguments.size != 0 && checked.load(std::memory_order_relaxed) == arguments.types) return;
  }
  check_arguments(name_, parameters(), arguments.types, arguments.size);
  if (arguments.size != 0) checked_[1] = checked_[0].exchange(arguments.types);
}

std::size_t KernelVariant::shared_bytes_limit() const {
  return device_.properties.sharedMemPerBlockOptin - attributes_.sharedSizeBytes;
}

void KernelVariant::check_fits(const Geometry& shape) const {
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(
        fmt::format("cannot launch {} on {}: {}", name_, &device_.properties.name[0], cause));
  };
  const std::size_t threads = std::size_t{shape.block.x} * shape.block.y * shape.block.z;
  if (threads == 0 || threads > static_cast<std::size_t>(attributes_.maxThreadsPerBlock) ||
      !within(shape.block, device_.properties.maxThreadsDim)) {
    refuse(fmt::format("a block of {} is not possible; this kernel allows {} threads",
                       text_of(shape.block), attributes_.maxThreadsPerBlock));
  }
  if (!within(shape.grid, device_.properties.maxGridSize)) {
    refuse(fmt::format("a grid of {} is too large", text_of(shape.grid)));
  }
  if (shape.shared_bytes > shared_bytes_limit()) {
    refuse(fmt::format("{} bytes of dynamic shared memory exceed the limit of {}",
                       shape.shared_bytes, shared_bytes_limit()));
  }
}

void KernelVariant::queue(const Geometry& shape, const ArgumentList& arguments,
                          cudaStream_t stream) const {
  if (shape.shared_bytes + attributes_.sharedSizeBytes > device_.properties.sharedMemPerBlock &&
      !opted_in_.load()) {
    // All there is, so that no launch can lower the limit under another.
    WARPGAUGE_CHECK(cudaKernelSetAttributeForDevice(
        code_->kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize,
        static_cast<int>(shared_bytes_limit()), device_.ordinal));
    opted_in_ = true;
  }
  const cudaError_t result = cudaLaunchKernel(code_->handle(), shape.grid, shape.block,
                                              arguments.addresses, shape.shared_bytes, stream);
  if (result != cudaSuccess) throw CudaError(result, "launching " + name_);
}

}  // namespace warpgauge::detail
