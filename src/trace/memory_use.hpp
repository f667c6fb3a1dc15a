#pragma once

#include <cupti.h>

#include <cstdint>
#include <unordered_map>

namespace warpgauge::detail {

/// The device memory that a process has asked the driver for, in bytes.
class MemoryUse {
 public:
  /// Takes any call of the driver, after it has succeeded.
  void note(const CUpti_CallbackData& call);
  /// Counts from here.
  void restart() { net_ = lowest_ = peak_ = 0; }

  /// What was taken, less what was given back.
  [[nodiscard]] std::int64_t net() const { return net_; }
  /// The largest rise from any earlier moment.
  [[nodiscard]] std::int64_t peak() const { return peak_; }

 private:
  template <typename Parameters>
  void note_allocation(const void* parameters);
  void allocate(CUdeviceptr address, std::size_t bytes);
  void release(CUdeviceptr address);
  void change_by(std::int64_t bytes);

  std::unordered_map<CUdeviceptr, std::int64_t> sizes_;
  std::int64_t net_ = 0;
  std::int64_t lowest_ = 0;
  std::int64_t peak_ = 0;
};

}  // namespace warpgauge::detail
