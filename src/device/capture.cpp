#include "device/capture.hpp"

#include <utility>

#include <warpgauge/cuda_error.hpp>

namespace warpgauge::detail {

StreamCapture::StreamCapture(cudaStream_t stream) : stream_(stream) {
  WARPGAUGE_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
}

StreamCapture::~StreamCapture() {
  if (stream_ == nullptr) return;
  cudaGraph_t abandoned = nullptr;
  forget(cudaStreamEndCapture(stream_, &abandoned));
  if (abandoned != nullptr) Release()(abandoned);
}

unsigned long long StreamCapture::number() const {
  cudaStreamCaptureStatus status{};
  unsigned long long number = 0;
  WARPGAUGE_CHECK(cudaStreamGetCaptureInfo(stream_, &status, &number));
  return number;
}

std::size_t StreamCapture::nodes() const {
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  WARPGAUGE_CHECK(cudaStreamGetCaptureInfo(stream_, &status, nullptr, &graph));
  if (status != cudaStreamCaptureStatusActive) {
    throw CudaError(cudaErrorStreamCaptureInvalidated, "the benchmark's work");
  }
  std::size_t count = 0;
  WARPGAUGE_CHECK(cudaGraphGetNodes(graph, nullptr, &count));
  return count;
}

Graph StreamCapture::finish() {
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(std::exchange(stream_, nullptr), &graph), "cudaStreamEndCapture");
  return Graph(graph);
}

GraphExec instantiate(const Graph& graph) {
  cudaGraphExec_t made = nullptr;
  WARPGAUGE_CHECK(cudaGraphInstantiate(&made, graph.get(), 0));
  GraphExec owned(made);
  WARPGAUGE_CHECK(cudaGraphUpload(made, timed_stream()));
  return owned;
}

}  // namespace warpgauge::detail
