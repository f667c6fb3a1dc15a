#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>

namespace warpgauge::detail {

/// A thread-safe map for what can be worked out again. When it is full, it forgets everything.
template <typename Key, typename T>
class BoundedMap {
 public:
  std::optional<T> find(const Key& key) const {
    const std::shared_lock lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return std::nullopt;
    return found->second;
  }

  void add(const Key& key, const T& value) {
    const std::lock_guard lock(mutex_);
    if (entries_.size() >= kCapacity) entries_.clear();
    entries_.emplace(key, value);
  }

 private:
  static constexpr std::size_t kCapacity = 4096;

  mutable std::shared_mutex mutex_;
  std::map<Key, T> entries_;
};

}  // namespace warpgauge::detail
