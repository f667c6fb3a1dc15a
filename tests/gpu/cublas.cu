// A 4096³ product, checked against cuBLAS.

#include <cublas_v2.h>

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

}  // namespace
