// What CUDA and HIP do not spell alike, for HIP. Include <warpgauge/platform.hpp>.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <optional>
#include <type_traits>

/// WARPGAUGE_RUNTIME(Malloc) is hipMalloc here, and cudaMalloc on CUDA.
#define WARPGAUGE_RUNTIME(name) hip##name
#define WARPGAUGE_RUNTIME_PREFIX "hip"

struct __half;         // NOLINT(bugprone-reserved-identifier): HIP's name
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): CUDA's name
#ifdef __HIP_PLATFORM_AMD__
struct __hip_bfloat16;  // NOLINT(bugprone-reserved-identifier): HIP's name
#endif
#ifdef __HIPCC__  // For a host compiler it is a struct without a name.
struct hip_bfloat16;
#endif

namespace warpgauge::gpu {

constexpr const char* kPlatform = "HIP";

using DeviceProperties = hipDeviceProp_t;

/// HIP has no such type before version 7.
struct LaunchAttribute {
  std::optional<dim3> cluster;
  bool cooperative;
};

constexpr hipError_t kOutOfMemory = hipErrorOutOfMemory;

template <typename T>
constexpr bool kIsBfloat = std::is_same_v<T, __nv_bfloat16>;
#ifdef __HIP_PLATFORM_AMD__
template <>
inline constexpr bool kIsBfloat<__hip_bfloat16> = true;
#endif
#ifdef __HIPCC__
template <>
inline constexpr bool kIsBfloat<hip_bfloat16> = true;
#endif
// The encodings of eight bits differ between AMD's cards, so they are compared as bytes.
template <typename T>
constexpr bool kIsE4m3 = false;
template <typename T>
constexpr bool kIsE5m2 = false;

inline LaunchAttribute cluster_attribute(dim3 blocks) {
  return {blocks, false};
}

inline LaunchAttribute cooperative_attribute() {
  return {std::nullopt, true};
}

inline std::optional<dim3> cluster_of(const LaunchAttribute& setting) {
  return setting.cluster;
}

inline bool has_clusters(const DeviceProperties& /*device*/) {
  return false;
}

/// AMD's cards need no opt-in, and HIP 6.2 gives sharedMemPerBlockOptin as 0.
inline std::size_t most_shared_bytes(const DeviceProperties& device) {
  return device.sharedMemPerBlock;
}

}  // namespace warpgauge::gpu
