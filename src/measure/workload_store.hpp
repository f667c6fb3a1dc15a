// What the configurations of one workload share.
#pragma once

#include <map>
#include <memory>
#include <typeindex>
#include <vector>

#include "measure/storage.hpp"

namespace warpgauge::detail {

/// Each takes whole pages, and time to move.
constexpr std::size_t kMostMovingBuffers = 16;

/// A buffer is known by its position among the body's calls.
class WorkloadStore {
 public:
  /// Make it before the context. See Placement.
  WorkloadStore(int device, std::size_t card_bytes) : placement_(device, card_bytes) {}

  Placement& placement() { return placement_; }
  RoomForInputs& room_for_inputs() { return room_for_inputs_; }
  /// Whether buffers made from now on may change their pages.
  void allow_moving(bool allowed) { may_move_ = allowed; }
  [[nodiscard]] bool allows_moving() const { return may_move_ && !placement_.economizing(); }
  /// Held only to vary the placement, or to save inputs in.
  [[nodiscard]] std::size_t spare_bytes() const;

  /// The buffer of an earlier configuration, if kind, type and size agree; else null.
  [[nodiscard]] Storage* find(std::size_t position, BufferKind kind, Element element,
                              std::size_t count) const;
  /// Replaces the buffer at `position`. A new input makes every reference stale.
  Storage& create(std::size_t position, BufferKind kind, Element element, std::size_t count,
                  const Source& source);

  /// Empty until the caller fills it. `maker` is the type of the callable given to Case::once.
  std::shared_ptr<void>& kept(std::size_t position, std::type_index maker) {
    return kept_[{position, maker}];
  }

  [[nodiscard]] bool empty() const { return buffers_.empty() && kept_.empty(); }
  /// Changes when an input or a reference does.
  [[nodiscard]] std::size_t fingerprint() const;
  void clear();

 private:
  Placement placement_;
  RoomForInputs room_for_inputs_{placement_};
  bool may_move_ = true;
  std::vector<std::unique_ptr<Storage>> buffers_;
  std::map<std::pair<std::size_t, std::type_index>, std::shared_ptr<void>> kept_;
};

}  // namespace warpgauge::detail
