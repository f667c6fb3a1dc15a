#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <type_traits>
#include <utility>

#include <warpgauge/cuda_error.hpp>

namespace warpgauge {

/// A callable that queues GPU work. It takes a cudaStream_t, or nothing if it uses the default
/// stream. A cudaError_t that it returns is checked, and so is the last launch error.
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
    } else {
      queue(stream...);
      return cudaSuccess;
    }
  }

  std::function<cudaError_t(cudaStream_t)> queue_;
};

}  // namespace warpgauge
