// The memory behind a Buffer, and its reference.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include <warpgauge/case.hpp>

#include "measure/inputs.hpp"
#include "measure/placement.hpp"
#include "measure/tolerance.hpp"

namespace warpgauge::detail {

using HostMemory = std::unique_ptr<void, void (*)(void*)>;

class Storage {
 public:
  /// Inputs and in/out buffers get their contents from `source`. Throws Skip if it does not fit.
  Storage(BufferKind kind, Element element, std::size_t count, const Source& source,
          std::size_t number, Placement& placement, bool may_move);
  /// Over memory that somebody else owns, so it has neither guards nor a region. `locate` gives
  /// its address, which may change from launch to launch. An in/out buffer keeps what it holds now.
  Storage(BufferKind kind, Element element, std::size_t count, std::size_t number,
          std::function<void*()> locate);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() = default;

  [[nodiscard]] const StorageView& view() const { return view_; }
  /// Its place among the body's buffers, from 1. It seeds the contents.
  [[nodiscard]] std::size_t number() const { return number_; }
  /// Follows "buffer" in a message.
  [[nodiscard]] const std::string& name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }
  [[nodiscard]] bool borrowed() const { return region_ == nullptr; }
  /// Needs a buffer that is not borrowed.
  [[nodiscard]] Region& region() const { return *region_; }
  [[nodiscard]] void* memory() const { return locate_ ? locate_() : view_.device; }
  [[nodiscard]] BufferKind kind() const { return kind_; }
  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] std::size_t bytes() const { return view_.count * element_.bytes; }
  [[nodiscard]] bool has_contents() const { return view_.initial != nullptr; }
  /// Its initial contents. Needs has_contents().
  [[nodiscard]] Input as_input() const;

  /// Queues what makes an in/out or zeroed buffer ready for a launch.
  void restore(gpu::Stream stream) const;
  void fill_bytes(int byte, gpu::Stream stream) const;
  const void* download();

  /// A hash of the initial contents and the reference, as they are on the device now.
  [[nodiscard]] std::size_t fingerprint() const;

  /// Null until set.
  [[nodiscard]] const void* reference() const { return reference_.get(); }
  void set_reference(const Source& source);
  /// Needs a reference.
  Scale reference_scale(Scratch& sums);
  void drop_reference() { reference_.reset(); }

 private:
  /// Memory that is allocated later must not hold the right answer.
  struct Erase {
    std::size_t bytes;
    void operator()(void* reference) const;
  };

  void produce(void* destination, const Source& source) const;

  BufferKind kind_;
  Element element_;
  std::size_t number_;
  std::string name_ = std::to_string(number_);
  StorageView view_;
  std::unique_ptr<Region> region_;
  std::function<void*()> locate_;
  DeviceMemory pristine_;
  std::unique_ptr<void, Erase> reference_{nullptr, Erase{0}};
  std::optional<Scale> reference_scale_;
  HostMemory host_{nullptr, std::free};
};

}  // namespace warpgauge::detail
