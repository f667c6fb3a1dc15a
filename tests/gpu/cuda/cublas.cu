// A 4096³ product checked against cuBLAS, and cuBLAS as the work.

#include <cublas_v2.h>
#include <cuda_bf16.h>

#include <warpgauge/warpgauge.hpp>

namespace {

__global__ void product(const float* a, const float* b, float* c, unsigned n) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (unsigned k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

auto make_handle() {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  return std::unique_ptr<cublasContext, decltype(&cublasDestroy)>(handle, cublasDestroy);
}

WARPGAUGE_BENCHMARK(sgemm,
                    [](wg::Case& c) {
                      constexpr int n = 4096;
                      const auto a = c.input<float>(n * n);
                      const auto b = c.input<float>(n * n);
                      const auto out = c.output<float>(n * n);
                      c.launch(product, c.cover(n, n), a, b, out, n);
                      c.flops(2.0 * n * n * n);
                      cublasHandle_t handle = c.once(make_handle).get();
                      const auto by_cublas = [=](float* reference, cudaStream_t stream) {
                        const float one = 1;
                        const float zero = 0;
                        check(cublasSetStream(handle, stream));
                        check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a,
                                          n, &zero, reference, n));
                      };
                      c.expect(out, wg::on_device(by_cublas), wg::Tolerance{1e-3, 1e-4});
                    })
    .tune("block_x", {32})
    .tune("block_y", {8, 32});

// A leading dimension below the size makes the call fail.
WARPGAUGE_BENCHMARK(bf16_product,
                    [](wg::Case& c) {
                      const int n = c.get<int>("n");
                      const int leading = n - c.get<int>("mistake");
                      const std::size_t count = std::size_t{1} * n * n;
                      const auto a = c.input<__nv_bfloat16>(count);
                      const auto b = c.input<__nv_bfloat16>(count);
                      const auto out = c.scratch<__nv_bfloat16>(count);
                      c.run([=, handle = c.once(make_handle).get()](cudaStream_t stream) {
                        const float one = 1;
                        const float zero = 0;
                        check(cublasSetStream(handle, stream));
                        return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
                                            a.data(), CUDA_R_16BF, leading, b.data(), CUDA_R_16BF,
                                            n, &zero, out.data(), CUDA_R_16BF, n,
                                            CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
                      });
                    })
    .workload("n", {512, 8192})
    .workload("mistake", {0, 1});

}  // namespace
