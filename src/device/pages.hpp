// Physical device memory and the addresses that lead to it, as separate things.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace warpgauge::detail {

/// The size of a page, or 0 if the card cannot map pages. Needs no context.
std::size_t page_bytes(int device);

/// Ordinary device memory that has no address of its own.
class Pages {
 public:
  Pages() = default;
  /// Empty if the card has no room. `bytes` is a multiple of the page size. Needs no context.
  Pages(int device, std::size_t bytes);

  explicit operator bool() const { return handle_ != nullptr; }
  [[nodiscard]] std::size_t bytes() const { return handle_ ? bytes_ : 0; }

 private:
  friend class AddressRange;
  struct Release {
    void operator()(const std::uint64_t* handle) const;
  };

  std::unique_ptr<std::uint64_t, Release> handle_;
  std::size_t bytes_ = 0;
};

/// Addresses that stay the same while the pages behind them change.
class AddressRange {
 public:
  AddressRange(int device, std::size_t bytes);
  AddressRange(const AddressRange&) = delete;
  AddressRange& operator=(const AddressRange&) = delete;
  ~AddressRange();

  [[nodiscard]] void* start() const;
  /// Replaces the pages, and with them the contents. No work on the device may be using the range.
  void map(const Pages& pages);

 private:
  int device_;
  std::size_t bytes_;
  unsigned long long start_ = 0;
  bool mapped_ = false;
};

}  // namespace warpgauge::detail
