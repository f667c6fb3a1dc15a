// The memory behind a Buffer, and its reference.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include <warpgauge/case.hpp>

#include "device/resources.hpp"

namespace warpgauge::detail {

using HostMemory = std::unique_ptr<void, void (*)(void*)>;

class Storage {
 public:
  /// Inputs and in/out buffers get their contents from `source`. Throws Skip if it does not fit.
  Storage(BufferKind kind, Element element, std::size_t count, const Source& source,
          std::uint64_t seed);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() = default;

  [[nodiscard]] const StorageView& view() const { return view_; }
  [[nodiscard]] BufferKind kind() const { return kind_; }
  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] std::size_t bytes() const { return view_.count * element_.bytes; }
  [[nodiscard]] bool has_contents() const { return view_.initial != nullptr; }

  /// Queues what makes an in/out or zeroed buffer ready for a launch.
  void restore() const;
  void fill_bytes(int byte) const;
  const void* download();

  /// A hash of the initial contents and the reference, as they are on the device now.
  [[nodiscard]] std::size_t fingerprint() const;

  /// Null until set.
  [[nodiscard]] const void* reference() const { return reference_.get(); }
  void set_reference(const Source& source);
  void drop_reference() { reference_.reset(); }

 private:
  void produce(void* destination, const Source& source) const;

  BufferKind kind_;
  Element element_;
  std::uint64_t seed_;
  StorageView view_;
  DeviceMemory memory_;
  DeviceMemory pristine_;
  DeviceMemory reference_;
  HostMemory host_{nullptr, std::free};
};

}  // namespace warpgauge::detail
