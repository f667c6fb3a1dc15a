#include "device/cuda/capture.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace warpgauge::detail {
namespace {

template <typename F>
bool any_node(const Graph& graph, F is_such) {
  std::size_t count = 0;
  WARPGAUGE_CHECK(cudaGraphGetNodes(graph.get(), nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  if (count != 0) WARPGAUGE_CHECK(cudaGraphGetNodes(graph.get(), nodes.data(), &count));
  return std::any_of(nodes.begin(), nodes.end(), [&](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    WARPGAUGE_CHECK(cudaGraphNodeGetType(node, &type));
    return is_such(node, type);
  });
}

/// A copy of a CUDA array has a null address.
bool is_on_host(const void* address) {
  if (address == nullptr) return false;
  cudaPointerAttributes memory{};
  WARPGAUGE_CHECK(cudaPointerGetAttributes(&memory, address));
  return memory.type == cudaMemoryTypeUnregistered || memory.type == cudaMemoryTypeHost;
}

}  // namespace

void ReleaseGraph::operator()(cudaGraph_t graph) const {
  forget(cudaGraphDestroy(graph));
}

void ReleaseGraph::operator()(cudaGraphExec_t graph) const {
  forget(cudaGraphExecDestroy(graph));
}

StreamCapture::StreamCapture(cudaStream_t stream, cudaStreamCaptureMode mode) : stream_(stream) {
  WARPGAUGE_CHECK(cudaStreamBeginCapture(stream, mode));
}

StreamCapture::~StreamCapture() {
  if (stream_ == nullptr) return;
  cudaGraph_t abandoned = nullptr;
  forget(cudaStreamEndCapture(stream_, &abandoned));
  if (abandoned != nullptr) ReleaseGraph()(abandoned);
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

void queue_graph(const GraphExec& graph, cudaStream_t stream) {
  WARPGAUGE_CHECK(cudaGraphLaunch(graph.get(), stream));
}

bool copies_host_memory(const Graph& graph) {
  return any_node(graph, [](cudaGraphNode_t node, cudaGraphNodeType type) {
    if (type != cudaGraphNodeTypeMemcpy) return false;
    cudaMemcpy3DParms copy{};
    WARPGAUGE_CHECK(cudaGraphMemcpyNodeGetParams(node, &copy));
    return is_on_host(copy.srcPtr.ptr) || is_on_host(copy.dstPtr.ptr);
  });
}

bool may_persist(const Graph& graph) {
  return any_node(graph, [](cudaGraphNode_t node, cudaGraphNodeType type) {
    if (type != cudaGraphNodeTypeKernel) return type == cudaGraphNodeTypeGraph;
    cudaKernelNodeAttrValue policy{};
    WARPGAUGE_CHECK(
        cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributeAccessPolicyWindow, &policy));
    return policy.accessPolicyWindow.num_bytes != 0;
  });
}

void copy_stream_settings(cudaStream_t to, cudaStream_t from) {
  WARPGAUGE_CHECK(cudaStreamCopyAttributes(to, from));
}

}  // namespace warpgauge::detail
