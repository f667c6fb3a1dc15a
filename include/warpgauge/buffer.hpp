#pragma once

#include <cstddef>
#include <string>

namespace warpgauge {

class Case;

namespace detail {

class Storage;

/// The part of a Storage that Buffer reads inline: host(i) runs once per element.
struct StorageView {
  Storage* owner = nullptr;
  void* device = nullptr;
  const void* initial = nullptr;
  const void* host = nullptr;
  std::size_t count = 0;
};

const void* download(Storage& storage);
void set_name(Storage& storage, const std::string& name);

}  // namespace detail

/// Device memory that the harness owns. A handle: copy it freely, and use it within one
/// configuration.
template <typename T>
class Buffer {
 public:
  [[nodiscard]] T* data() const { return static_cast<T*>(view_->device); }
  operator T*() const { return data(); }
  [[nodiscard]] std::size_t size() const { return view_->count; }

  /// Gives it a name for messages, in place of its number.
  Buffer named(const std::string& name) const {  // NOLINT(modernize-use-nodiscard)
    detail::set_name(*view_->owner, name);
    return *this;
  }

  /// The same memory as another type, such as float4. It is aligned to 256 bytes.
  template <typename U>
  [[nodiscard]] U* as() const {
    return static_cast<U*>(view_->device);
  }

  /// An input or in/out buffer's contents before any launch, on the device.
  [[nodiscard]] const T* initial() const { return static_cast<const T*>(view_->initial); }
  /// The same on the host, copied at first use.
  [[nodiscard]] const T* host() const {
    return static_cast<const T*>(view_->host != nullptr ? view_->host
                                                        : detail::download(*view_->owner));
  }
  [[nodiscard]] T host(std::size_t index) const { return host()[index]; }

 private:
  friend class Case;
  explicit Buffer(const detail::StorageView& view) : view_(&view) {}

  const detail::StorageView* view_;
};

}  // namespace warpgauge
