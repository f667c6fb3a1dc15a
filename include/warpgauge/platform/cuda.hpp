// What CUDA and HIP do not spell alike, for CUDA. Include <warpgauge/platform.hpp>.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <optional>
#include <type_traits>

/// WARPGAUGE_RUNTIME(Malloc) is cudaMalloc here, and hipMalloc on HIP.
#define WARPGAUGE_RUNTIME(name) cuda##name
#define WARPGAUGE_RUNTIME_PREFIX "cuda"

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_fp8_e4m3;  // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_fp8_e5m2;  // NOLINT(bugprone-reserved-identifier): CUDA's name

namespace warpgauge::gpu {

constexpr const char* kPlatform = "CUDA";

using DeviceProperties = cudaDeviceProp;
using LaunchAttribute = cudaLaunchAttribute;

constexpr cudaError_t kOutOfMemory = cudaErrorMemoryAllocation;

template <typename T>
constexpr bool kIsBfloat = std::is_same_v<T, __nv_bfloat16>;
template <typename T>
constexpr bool kIsE4m3 = std::is_same_v<T, __nv_fp8_e4m3>;
template <typename T>
constexpr bool kIsE5m2 = std::is_same_v<T, __nv_fp8_e5m2>;

inline LaunchAttribute cluster_attribute(dim3 blocks) {
  LaunchAttribute setting{};
  setting.id = cudaLaunchAttributeClusterDimension;
  setting.val.clusterDim = {blocks.x, blocks.y, blocks.z};
  return setting;
}

inline LaunchAttribute cooperative_attribute() {
  LaunchAttribute setting{};
  setting.id = cudaLaunchAttributeCooperative;
  setting.val.cooperative = 1;
  return setting;
}

inline std::optional<dim3> cluster_of(const LaunchAttribute& setting) {
  if (setting.id != cudaLaunchAttributeClusterDimension) return std::nullopt;
  return dim3(setting.val.clusterDim.x, setting.val.clusterDim.y, setting.val.clusterDim.z);
}

inline bool has_clusters(const DeviceProperties& device) {
  return device.clusterLaunch != 0;
}

/// For a block whose kernel has opted in.
inline std::size_t most_shared_bytes(const DeviceProperties& device) {
  return device.sharedMemPerBlockOptin;
}

}  // namespace warpgauge::gpu
