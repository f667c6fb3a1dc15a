// Shared by the benchmarks that the GPU tests run.
#pragma once

#include <warpgauge/warpgauge.hpp>

#include "kernels/index.cuh"

constexpr std::size_t kCount = 10'007;
constexpr unsigned kBlock = 128;
constexpr unsigned kGrid = (kCount + kBlock - 1) / kBlock;

template <typename T>
__global__ void twice(const T* in, T* out, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  if (i < n) out[i] = in[i] + in[i];
}

using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;

inline Stream non_blocking_stream() {
  cudaStream_t stream = nullptr;
  WARPGAUGE_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

/// Buffers that expect `twice`; the caller supplies the work.
struct Doubling {
  explicit Doubling(wg::Case& c) : in(c.input<float>(kCount)), out(c.output<float>(kCount)) {
    c.expect(out, [this](std::size_t i) { return 2 * in.host(i); });
  }

  void launch(wg::Case& c) const { c.launch(twice<float>, {kGrid, kBlock}, in, out, kCount); }
  void queue(cudaStream_t stream, unsigned block = kBlock) const {
    twice<<<(kCount + block - 1) / block, block, 0, stream>>>(in.initial(), out.data(), kCount);
  }

  wg::Buffer<float> in;
  wg::Buffer<float> out;
};
