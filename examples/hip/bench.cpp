#include <hip/hip_runtime.h>

#include <warpgauge/warpgauge.hpp>

__global__ void scale(const float* in, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}

static void measure_scale(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto in = c.input<float>(n);
  const auto out = c.output<float>(n);
  c.launch(scale, c.cover(n), in, out, n);
  c.expect(out, [=](std::size_t i) { return 2 * in.host(i); });
}
WARPGAUGE_BENCHMARK(scale, measure_scale)
    .workload("n", {10'000'000})
    .tune("block", {64, 128, 256, 512, 1024});

// Any work that takes a stream can be timed, such as this copy of as many bytes.
static void measure_copy(wg::Case& c) {
  const auto n = c.get<std::size_t>("n");
  const auto in = c.input<float>(n);
  const auto out = c.output<float>(n);
  c.run([=](hipStream_t stream) {
    return hipMemcpyAsync(out.data(), in.data(), n * sizeof(float), hipMemcpyDeviceToDevice,
                          stream);
  });
  c.expect(out, [=](std::size_t i) { return in.host(i); });
}
WARPGAUGE_BENCHMARK(copy, measure_copy).workload("n", {10'000'000}).reference_for("scale");
