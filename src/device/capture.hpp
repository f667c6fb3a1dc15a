// Recording the work on a stream as a CUDA graph.
#pragma once

#include "device/resources.hpp"

namespace warpgauge::detail {

/// Captures the stream until finish(), or until an exception destroys it.
class StreamCapture {
 public:
  explicit StreamCapture(cudaStream_t stream);
  StreamCapture(const StreamCapture&) = delete;
  StreamCapture& operator=(const StreamCapture&) = delete;
  ~StreamCapture();

  /// Each capture in the process takes the next number.
  [[nodiscard]] unsigned long long number() const;
  /// So far. Throws CudaError once the capture has failed.
  [[nodiscard]] std::size_t nodes() const;
  Graph finish();

 private:
  cudaStream_t stream_;
};

/// Also uploads it, so that its first launch is like the others.
GraphExec instantiate(const Graph& graph);

}  // namespace warpgauge::detail
