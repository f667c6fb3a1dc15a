// Recording the work on a stream as a CUDA graph.
#pragma once

#include <cstdint>

#include "device/resources.hpp"

namespace warpgauge::detail {

struct ReleaseGraph {
  void operator()(cudaGraph_t graph) const;
  void operator()(cudaGraphExec_t graph) const;
};

using Graph = std::unique_ptr<CUgraph_st, ReleaseGraph>;
using GraphExec = std::unique_ptr<CUgraphExec_st, ReleaseGraph>;

/// Captures the stream until finish(), or until an exception destroys it.
class StreamCapture {
 public:
  explicit StreamCapture(cudaStream_t stream,
                         cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal);
  StreamCapture(const StreamCapture&) = delete;
  StreamCapture& operator=(const StreamCapture&) = delete;
  ~StreamCapture();

  /// So far. Throws CudaError once the capture has failed.
  [[nodiscard]] std::size_t nodes() const;
  Graph finish();

 private:
  cudaStream_t stream_;
};

/// Also uploads it, so that its first launch is like the others.
GraphExec instantiate(const Graph& graph);
void queue_graph(const GraphExec& graph, cudaStream_t stream);

bool copies_host_memory(const Graph& graph);
/// Whether a launch in it may ask for lines that persist in L2.
bool may_persist(const Graph& graph);

/// Such as an L2 access policy.
void copy_stream_settings(cudaStream_t to, cudaStream_t from);
/// Stores the launch's own number. Every launch in the context, on any stream, takes the next one.
void queue_launch_number(std::uint64_t* number, cudaStream_t stream);

}  // namespace warpgauge::detail
