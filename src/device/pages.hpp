// Physical device memory and the addresses that lead to it, as separate things.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace warpgauge::detail {

/// The size of a page, or 0 if the card cannot map pages. Needs no context.
std::size_t page_bytes(int device);
/// Without it, pages serve only as gaps between other memory.
bool can_move_pages();

/// Ordinary device memory that has no address of its own.
class Pages {
 public:
  Pages() = default;
  /// Empty if the card has no room. `bytes` is a multiple of the page size. Needs no context.
  Pages(int device, std::size_t bytes);

  explicit operator bool() const { return handle_ != nullptr; }
  [[nodiscard]] std::size_t bytes() const { return handle_ ? bytes_ : 0; }

  [[nodiscard]] std::uint64_t handle() const { return *handle_; }

 private:
  struct Release {
    void operator()(const std::uint64_t* handle) const;
  };

  std::unique_ptr<std::uint64_t, Release> handle_;
  std::size_t bytes_ = 0;
};

/// Takes `bytes` where the driver keeps the `__device__` variables of the code that it loads next.
/// Null where that cannot be done. Needs a context.
std::shared_ptr<void> take_room_of_globals(std::size_t bytes);

/// Which other GPUs may reach a range, of those that can. Each one makes a move slower.
enum class Peers { all, in_use };

/// Addresses that stay the same while the pages behind them change.
class AddressRange {
 public:
  virtual ~AddressRange() = default;

  [[nodiscard]] virtual void* start() const = 0;
  /// Replaces the pages, and with them the contents. No work on the device may be using the range.
  virtual void map(const Pages& pages) = 0;
  /// Lasts until the next map().
  virtual void open_to(Peers peers) = 0;
};

/// Needs can_move_pages().
std::unique_ptr<AddressRange> reserve_addresses(int device, std::size_t bytes);

}  // namespace warpgauge::detail
