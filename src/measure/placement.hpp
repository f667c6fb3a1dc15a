// Varies which physical pages memory gets.
//
// A kernel's time depends on those pages by up to 10%, and every process of one build would get the
// same ones. So the harness's buffers move between rounds, and all other memory starts at a random
// place in each process. docs/measuring.md has more.
#pragma once

#include <memory>
#include <random>
#include <vector>

#include "device/pages.hpp"
#include "device/resources.hpp"
#include "measure/deck.hpp"

namespace warpgauge::detail {

/// Device memory at a fixed address.
class Region {
 public:
  [[nodiscard]] char* start() const {
    return static_cast<char*>(addresses_ ? addresses_->start() : plain_.get());
  }
  /// Held only to vary the placement.
  [[nodiscard]] std::size_t spare_bytes() const;
  /// Gives those back. The contents stay.
  void drop_spares();
  /// A move leaves it open only to the GPUs that the process has used so far.
  void open_to_peers();
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool can_move() const { return addresses_ != nullptr; }

 private:
  friend class Placement;

  std::size_t bytes_ = 0;
  std::vector<Pages> gaps_;
  DeviceMemory plain_;
  /// The places where a region that moves may be.
  std::vector<Pages> places_;
  std::size_t current_place_ = 0;
  Deck next_places_;
  std::unique_ptr<AddressRange> addresses_;
  /// Holds the contents during a move.
  DeviceMemory staging_;
};

class Placement {
 public:
  /// Call it before the context exists, whose own memory and code then lie at a random place too.
  Placement(int device, std::size_t card_bytes);

  /// Makes later allocations, the benchmark's own included, start at another random place.
  void shift();
  /// The same for the `__device__` variables of code that is not loaded yet.
  void shift_globals();
  /// Until the next shift(), holds no memory that the work does not need.
  void economize();
  [[nodiscard]] bool economizing() const { return economizing_; }
  /// Whether that much may be held without the work needing it.
  [[nodiscard]] bool can_spare(std::size_t bytes) const;
  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] std::size_t spare_bytes() const { return spacer_.bytes(); }

  /// Throws NoRoom.
  std::unique_ptr<Region> allocate(std::size_t bytes, bool may_move);
  /// How many places each of `regions` may have, given the card's free memory. Under 2, none moves.
  [[nodiscard]] std::size_t places_for(const std::vector<Region*>& regions) const;
  /// Puts each region that can move on other pages, with its contents. The copies back are queued
  /// on the timed stream.
  void move(std::vector<Region*> regions, std::size_t places);

 private:
  Pages random_gap(std::size_t most_pages);
  /// False if the card has no room.
  bool add_place(Region& region);

  int device_;
  std::size_t card_bytes_;
  std::size_t page_bytes_;
  std::mt19937_64 random_{std::random_device()()};
  Pages spacer_;
  DeviceMemory small_spacer_;
  std::vector<std::shared_ptr<void>> spacers_of_globals_;
  bool economizing_ = false;
};

}  // namespace warpgauge::detail
