// Names a stretch of time for Nsight Systems and Nsight Compute.
#pragma once

#include <string>

namespace warpgauge::detail {

/// An NVTX range while it lives. It does nothing without a profiler, or in a toolkit without NVTX.
class ProfilerRange {
 public:
  explicit ProfilerRange(const std::string& name);
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange();  // NOLINT(performance-trivially-destructible): it is only on HIP
};

}  // namespace warpgauge::detail
