#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <type_traits>
#include <utility>

#include <warpgauge/cuda_error.hpp>

namespace warpgauge {
namespace detail {

/// Throws if `signature` names the status type of a CUDA library, and `status` is a failure.
void check_library_status(const char* signature, long long status);

/// Those types are told apart by name, because their headers need not be installed.
template <typename Status>
void check_status(Status status) {
  if (status != Status{}) check_library_status(__PRETTY_FUNCTION__, static_cast<long long>(status));
}

}  // namespace detail

/// A callable that queues GPU work. It takes a cudaStream_t, or nothing if it uses the default
/// stream. The last launch error is checked, and so is a status that it returns: a cudaError_t, or
/// that of cuBLAS or another CUDA library.
class Work {
 public:
  Work() = default;

  template <typename F,
            std::enable_if_t<!std::is_same_v<std::decay_t<F>, Work> &&
                                 (std::is_invocable_v<F&, cudaStream_t> || std::is_invocable_v<F&>),
                             int> = 0>
  Work(F queue)
      : queue_([queue = std::move(queue)]([[maybe_unused]] cudaStream_t stream) mutable {
          if constexpr (std::is_invocable_v<F&, cudaStream_t>) {
            return call(queue, stream);
          } else {
            return call(queue);
          }
        }) {}

  explicit operator bool() const { return static_cast<bool>(queue_); }

  void operator()(cudaStream_t stream) const {
    const cudaError_t returned = queue_(stream);
    const cudaError_t launched = cudaGetLastError();
    check(returned != cudaSuccess ? returned : launched, "the benchmark's work");
  }

 private:
  template <typename F, typename... Stream>
  static cudaError_t call(F& queue, Stream... stream) {
    if constexpr (std::is_same_v<decltype(queue(stream...)), cudaError_t>) {
      return queue(stream...);
    } else if constexpr (std::is_enum_v<decltype(queue(stream...))>) {
      detail::check_status(queue(stream...));
      return cudaSuccess;
    } else {
      queue(stream...);
      return cudaSuccess;
    }
  }

  std::function<cudaError_t(cudaStream_t)> queue_;
};

}  // namespace warpgauge
