#pragma once

#include <functional>
#include <type_traits>
#include <utility>

#include <warpgauge/gpu_error.hpp>

namespace warpgauge {
namespace detail {

/// Throws if `signature` names the status type of a GPU library, and `status` is a failure.
void check_library_status(const char* signature, long long status);

/// Those types are told apart by name, because their headers need not be installed.
template <typename Status>
void check_status(Status status) {
  if (status != Status{}) check_library_status(__PRETTY_FUNCTION__, static_cast<long long>(status));
}

}  // namespace detail

/// A callable that queues GPU work. It takes a stream, or nothing if it uses the default
/// stream. The last launch error is checked, and so is a status that it returns: the runtime's, or
/// that of a library such as cuBLAS or rocBLAS.
class Work {
 public:
  Work() = default;

  template <typename F,
            std::enable_if_t<!std::is_same_v<std::decay_t<F>, Work> &&
                                 (std::is_invocable_v<F&, gpu::Stream> || std::is_invocable_v<F&>),
                             int> = 0>
  Work(F queue)
      : queue_([queue = std::move(queue)]([[maybe_unused]] gpu::Stream stream) mutable {
          if constexpr (std::is_invocable_v<F&, gpu::Stream>) {
            return call(queue, stream);
          } else {
            return call(queue);
          }
        }) {}

  explicit operator bool() const { return static_cast<bool>(queue_); }

  void operator()(gpu::Stream stream) const {
    const gpu::Error returned = queue_(stream);
    const gpu::Error launched = WARPGAUGE_RUNTIME(GetLastError)();
    check(returned != gpu::kSuccess ? returned : launched, "the benchmark's work");
  }

 private:
  template <typename F, typename... Stream>
  static gpu::Error call(F& queue, Stream... stream) {
    if constexpr (std::is_same_v<decltype(queue(stream...)), gpu::Error>) {
      return queue(stream...);
    } else if constexpr (std::is_enum_v<decltype(queue(stream...))>) {
      detail::check_status(queue(stream...));
      return gpu::kSuccess;
    } else {
      queue(stream...);
      return gpu::kSuccess;
    }
  }

  std::function<gpu::Error(gpu::Stream)> queue_;
};

}  // namespace warpgauge
