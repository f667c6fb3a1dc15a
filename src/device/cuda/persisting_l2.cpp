#include "device/persisting_l2.hpp"

#include <algorithm>

#include "device/calls.hpp"

namespace warpgauge::detail {

std::optional<std::size_t> persisting_l2_bytes() {
  std::size_t bytes = 0;
  const cudaError_t status = cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize);
  if (status == cudaErrorUnsupportedLimit) {
    forget(status);
    return std::nullopt;
  }
  check(status, "cudaDeviceGetLimit");
  return bytes;
}

bool reset_persisting_l2(std::size_t usual_bytes, bool by_launch) {
  const std::size_t bytes = persisting_l2_bytes().value_or(0);
  cudaStreamAttrValue policy{};
  WARPGAUGE_CHECK(
      cudaStreamGetAttribute(timed_stream(), cudaStreamAttributeAccessPolicyWindow, &policy));
  const bool had_window = policy.accessPolicyWindow.num_bytes != 0;
  if (had_window) {
    policy = {};
    WARPGAUGE_CHECK(
        cudaStreamSetAttribute(timed_stream(), cudaStreamAttributeAccessPolicyWindow, &policy));
  }
  // Only where it may be needed, since it counts as a stream for CarryOver::graphs_slowed().
  if (bytes != 0 && (had_window || by_launch || bytes != usual_bytes)) {
    WARPGAUGE_CHECK(cudaCtxResetPersistingL2Cache());
  }
  if (bytes != usual_bytes) {
    WARPGAUGE_CHECK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, usual_bytes));
  }
  return had_window || bytes != usual_bytes;
}

bool asks_to_persist(const Shape& shape) {
  return std::any_of(shape.attributes().begin(), shape.attributes().end(), [](const auto& each) {
    return each.id == cudaLaunchAttributeAccessPolicyWindow;
  });
}

}  // namespace warpgauge::detail
