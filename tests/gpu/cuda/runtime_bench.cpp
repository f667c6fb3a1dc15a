// A run-time kernel registered directly. With `capture DIR`, the program captures a launch of it.

#include <cmath>
#include <iostream>
#include <vector>

#include <warpgauge/runtime_benchmark.hpp>

#include "../../../examples/device_floats.hpp"

namespace {

constexpr int kCount = 1'000'003;

// Kind 0 is right, 1 is off by 0.1%, 2 is an illegal access, 3 does not compile, and 4 is right
// with more than 48 KiB of shared memory.
wg::KernelBuilder describe_scale() {
  wg::KernelBuilder builder = wg::pragma_kernel("scale", wg::KernelSource::text(R"(
    #pragma kernel tune(threads=64, 256, 2048) tune(kind=0, 1, 2, 3, 4) block_size(threads)
    #pragma kernel restriction(threads == 256 || kind == 0, threads <= DEVICE_MAX_THREADS_PER_BLOCK)
    #pragma kernel problem_size(n) buffers(in[n], out[n])
    template <typename T, int kind>
    __global__ void scale(int n, T factor, const T* in, T* out) {
      static_assert(kind != 3, "three");
      const int i = blockIdx.x * threads + threadIdx.x;
      if (i < n) out[kind == 2 ? i + (1LL << 40) : i] = in[i] * (kind == 1 ? 1.001f * factor : factor);
    })"),
                                                {"float"});
  builder.shared_memory((builder["kind"] == 4) * 65'536);
  return builder;
}

void scale(wg::Case& c, const wg::RuntimeKernel& kernel) {
  const auto n = c.get<int>("n");
  const auto in = c.input<float>(n);
  const auto out = c.output<float>(n);
  kernel.launch(n, 3.0F, in, out);
  c.expect(out, [=](std::size_t i) { return 3 * in.host(i); });
}
WARPGAUGE_RUNTIME_BENCHMARK(scale, describe_scale, scale).workload("n", {kCount});

void capture(const char* directory) {
  std::vector<float> values(kCount, 1.5F);
  values[7] = NAN;
  const DeviceFloats in = to_device(values);
  const DeviceFloats out = to_device(values);
  const wg::WisdomKernel kernel(describe_scale());
  kernel.capture_next_launch(directory);
  kernel(kCount, 3.0F, in.get(), out.get());
  WARPGAUGE_CHECK(cudaDeviceSynchronize());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3 || argv[1] != std::string("capture")) return wg::run(argc, argv);
  capture(argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
