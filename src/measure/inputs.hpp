// The memory that a configuration's work reads, and the means to change it for one launch.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <warpgauge/detail/element.hpp>

#include "device/resources.hpp"
#include "measure/placement.hpp"

namespace warpgauge::detail {

struct Bytes {
  const void* start;
  std::size_t count;
};

/// A hash of each range of device memory, once the timed stream is done.
std::vector<std::uint64_t> checksums(const std::vector<Bytes>& ranges, Scratch& sums);

struct Input {
  enum class Role {
    /// The work may only read it.
    declared,
    /// What an in/out buffer is restored from.
    initial,
    /// An array that the work can reach. It may as well be the work's scratch.
    presumed
  };

  Role role;
  /// Follows "buffer" in a message.
  std::string name;
  void* memory;
  Element element;
  std::size_t count;
  /// Other values that the benchmark gave, on the device. Null to have some made.
  const void* other = nullptr;
  std::uint64_t checksum = 0;
  /// Before the configuration's first launch.
  std::optional<std::uint64_t> first_checksum{};
  /// The work has changed it.
  bool written = false;

  [[nodiscard]] Bytes bytes() const { return {memory, count * element.bytes}; }
};

/// Memory in which inputs are saved. It is kept for the next configuration if the card can spare
/// it, since the driver wipes what is freed in the background, and that slows the timed launches.
class RoomForInputs {
 public:
  explicit RoomForInputs(const Placement& placement) : placement_(placement) {}

  /// Null when the card has no room.
  std::shared_ptr<void> take(std::size_t position, std::size_t bytes);
  [[nodiscard]] std::size_t kept_bytes() const;
  void clear() { kept_.clear(); }

 private:
  struct Kept {
    std::shared_ptr<void> memory;
    std::size_t bytes;
  };

  const Placement& placement_;
  std::map<std::size_t, Kept> kept_;
};

/// Gives inputs other values while it lives. One that there is no room to save keeps its own.
class OtherValues {
 public:
  OtherValues(const std::vector<Input>& inputs, RoomForInputs& room, Scratch& sums);

  /// False where there was nothing to change, as with zeros.
  [[nodiscard]] bool differ() const { return differ_; }

 private:
  struct Restore {
    void* memory;
    std::size_t bytes;
    std::shared_ptr<void> owner_of_saved;
    void operator()(void* saved) const;
  };

  std::vector<std::unique_ptr<void, Restore>> saved_;
  bool differ_ = false;
};

/// Those that are safest to change. Integers may be sizes or offsets, so they are left alone where
/// there are reals.
std::vector<Input> changeable(const std::vector<Input>& inputs);

}  // namespace warpgauge::detail
