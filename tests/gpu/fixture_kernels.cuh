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

template <typename T>
__global__ void scale(const T* in, T* out, float factor, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  if (i < n) out[i] = T(factor * static_cast<float>(in[i]));
}

using Stream =
    std::unique_ptr<std::remove_pointer_t<wg::gpu::Stream>, wg::gpu::Error (*)(wg::gpu::Stream)>;

inline Stream non_blocking_stream() {
  wg::gpu::Stream stream = nullptr;
  WARPGAUGE_CALL(StreamCreateWithFlags, &stream, WARPGAUGE_RUNTIME(StreamNonBlocking));
  return {stream, WARPGAUGE_RUNTIME(StreamDestroy)};
}

/// Buffers that expect `twice`; the caller supplies the work.
struct Doubling {
  explicit Doubling(wg::Case& c) : in(c.input<float>(kCount)), out(c.output<float>(kCount)) {
    c.expect(out, [this](std::size_t i) { return 2 * in.host(i); });
  }

  void launch(wg::Case& c) const { c.launch(twice<float>, {kGrid, kBlock}, in, out, kCount); }
  void queue(wg::gpu::Stream stream, unsigned block = kBlock) const {
    twice<<<(kCount + block - 1) / block, block, 0, stream>>>(in.initial(), out.data(), kCount);
  }

  wg::Buffer<float> in;
  wg::Buffer<float> out;
};
