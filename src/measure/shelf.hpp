// Bytes that one worker leaves for those after it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "common/descriptor.hpp"

namespace warpgauge::detail {

/// The path by which children open this process's shelf. It lies in memory, and ends with the
/// process.
std::string own_shelf();

/// For one process at a time. A shelf that cannot be opened holds nothing, and takes nothing.
class Shelf {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{512} << 20;

  /// Fills `piece` with an item's `bytes` from `offset` on.
  using Pieces = std::function<void(void* piece, std::size_t offset, std::size_t bytes)>;

  explicit Shelf(const std::string& path);

  /// The item of that name and size. It can be read while this lives.
  [[nodiscard]] std::optional<Pieces> find(const std::string& name, std::size_t bytes) const;
  /// Adds the item whole or not at all, as where it is there already or the shelf is full.
  void add(const std::string& name, std::size_t bytes, const Pieces& item) const;

 private:
  struct Label {
    std::uint64_t name_bytes;
    std::uint64_t item_bytes;
  };
  struct Place {
    /// Of the item's label, or else of the shelf's end.
    std::size_t offset;
    bool holds_item;
  };

  [[nodiscard]] Place look_for(const std::string& name, std::size_t bytes) const;
  [[nodiscard]] bool read(void* to, std::size_t bytes, std::size_t offset) const;
  [[nodiscard]] bool write(const void* from, std::size_t bytes, std::size_t offset) const;

  Descriptor file_;
};

}  // namespace warpgauge::detail
