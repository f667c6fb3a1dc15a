// Wrong work that looks fast, and right work that looks like it. test_gpu_wrong_work.py says what
// each must give.

#include <cuda_bf16.h>

#include <cstdlib>

#include "../fixture_kernels.cuh"
#include "kernels/spin.cuh"

namespace {

constexpr std::size_t kBytes = kCount * sizeof(float);

template <typename T>
__global__ void fill(T* out, float value) {
  const std::size_t i = kernels::global_thread();
  if (i < kCount) out[i] = T(value);
}

__global__ void gather(const float* values, const int* indices, float* out) {
  const std::size_t i = kernels::global_thread();
  if (i < kCount) out[i] = values[indices[i]];
}

__global__ void invert(const int* permutation, int* out) {
  const std::size_t i = kernels::global_thread();
  if (i < kCount) out[permutation[i]] = static_cast<int>(i);
}

__global__ void require_one(const float* in, float* out) {
  if (*in != 1) __trap();
  *out = *in;
}

using Floats = std::unique_ptr<float, cudaError_t (*)(void*)>;

Floats allocate_floats() {
  float* memory = nullptr;
  WARPGAUGE_CHECK(cudaMalloc(&memory, kBytes));
  return {memory, cudaFree};
}

cudaError_t copy(float* to, const float* from, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDeviceToDevice, stream);
}

int shuffled(std::size_t i) {
  return static_cast<int>(i * 31 % kCount);
}

WARPGAUGE_BENCHMARK(wrong_remembers, [](wg::Case& c) {
  const Doubling job(c);
  float* kept = c.once(allocate_floats).get();
  c.run([=, known = std::make_shared<bool>()](cudaStream_t stream) {
    if (!std::exchange(*known, true))
      twice<<<kGrid, kBlock, 0, stream>>>(job.in.data(), kept, kCount);
    return copy(job.out, kept, stream);
  });
});

// Events would find it right.
WARPGAUGE_BENCHMARK(wrong_in_a_graph, [](wg::Case& c) {
  const Doubling job(c);
  c.run([=](cudaStream_t stream) {
    cudaStreamCaptureStatus status{};
    WARPGAUGE_CHECK(cudaStreamIsCapturing(stream, &status));
    job.queue(stream);
    if (status != cudaStreamCaptureStatusNone) fill<<<1, 1, 0, stream>>>(job.out.data(), 42);
  });
});

WARPGAUGE_BENCHMARK(wrong_zeros, [](wg::Case& c) {
  const auto out = c.output<__nv_bfloat16>(kCount);
  c.launch(fill<__nv_bfloat16>, {kGrid, kBlock}, out, 0.0F);
  c.expect(out, [](std::size_t /*i*/) { return __nv_bfloat16(1.0F / kCount); });
});

WARPGAUGE_BENCHMARK(wrong_short_stray, [](wg::Case& c) {
  cudaStream_t side = c.once(non_blocking_stream).get();
  c.run([=](cudaStream_t stream) {
    kernels::spin<<<1, 1, 0, stream>>>(2000);
    kernels::spin<<<1, 1, 0, side>>>(2000);
  });
});

WARPGAUGE_BENCHMARK(right_packed_once,
                    [](wg::Case& c) {
                      const Doubling job(c);
                      const float* packed = c.once([&] {
                                               Floats made = allocate_floats();
                                               WARPGAUGE_CHECK(copy(made.get(), job.in, nullptr));
                                               return made;
                                             }).get();
                      c.launch(twice<float>, c.cover(kCount), packed, job.out, kCount);
                    })
    .tune("block", {128, 256})
    .no_heuristic();

WARPGAUGE_BENCHMARK(right_gather, [](wg::Case& c) {
  const auto values = c.input<float>(kCount);
  const auto indices = c.input<int>(kCount, shuffled);
  const auto out = c.output<float>(kCount);
  c.launch(gather, {kGrid, kBlock}, values, indices, out);
  c.expect(out, [=](std::size_t i) { return values.host(shuffled(i)); });
});

WARPGAUGE_BENCHMARK(right_permutation, [](wg::Case& c) {
  const auto permutation = c.input<int>(kCount, shuffled);
  const auto out = c.output<int>(kCount);
  c.launch(invert, {kGrid, kBlock}, permutation, out);
  c.expect(out, wg::on_host([](int* all) {
             for (std::size_t i = 0; i < kCount; ++i) all[shuffled(i)] = static_cast<int>(i);
           }));
});

WARPGAUGE_BENCHMARK(right_only_for_its_values, [](wg::Case& c) {
  const auto one = [](std::size_t /*i*/) { return 1.0F; };
  const auto in = c.input<float>(1, one);
  const auto out = c.output<float>(1);
  c.launch(require_one, {1, 1}, in, out);
  c.expect(out, one);
});

WARPGAUGE_BENCHMARK(right_copy_from_the_host, [](wg::Case& c) {
  const auto out = c.output<float>(1);
  c.run([=](cudaStream_t stream) {
    const std::vector<float> values{3};
    return cudaMemcpyAsync(out, values.data(), sizeof(float), cudaMemcpyHostToDevice, stream);
  });
  c.expect(out, [](std::size_t /*i*/) { return 3.0F; });
});

WARPGAUGE_BENCHMARK(right_awaited_stream, [](wg::Case& c) {
  cudaStream_t side = c.once(non_blocking_stream).get();
  c.run([=](cudaStream_t stream) {
    kernels::spin<<<1, 1, 0, side>>>(60'000);
    WARPGAUGE_CHECK(cudaStreamSynchronize(side));
    kernels::spin<<<1, 1, 0, stream>>>(2000);
  });
});

WARPGAUGE_BENCHMARK(right_exits_on_errors, [](wg::Case& c) {
  const Doubling job(c);
  c.run([=] {
    job.queue(nullptr);
    if (cudaGetLastError() != cudaSuccess) std::exit(1);
  });
});

}  // namespace
