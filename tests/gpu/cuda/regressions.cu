// Work that gets slower when REGRESSED is 1, each in a way that a trace must show.

#include <warpgauge/warpgauge.hpp>

#include "kernels/index.cuh"
#include "kernels/resident_threads.cuh"

namespace {

constexpr bool kRegressed = REGRESSED != 0;
constexpr unsigned kCount = 1 << 21;
constexpr unsigned kBlock = 256;
constexpr unsigned kBlocks = kCount / kBlock;

__global__ void __launch_bounds__(kBlock, kRegressed ? kernels::kResidentThreads / kBlock : 1)
    mix(float* values, int steps) {
  constexpr int kLanes = 48;
  float lanes[kLanes];  // NOLINT(modernize-avoid-c-arrays): std::array is host code
  float* own = values + kernels::global_thread();
  const std::size_t stride = std::size_t{gridDim.x} * kBlock;
#pragma unroll
  for (int i = 0; i < kLanes; ++i) lanes[i] = own[i * stride];
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < kLanes; ++i) lanes[i] = 0.5F * lanes[i] + lanes[(i + 7) % kLanes];
  }
#pragma unroll
  for (int i = 0; i < kLanes; ++i) own[i * stride] = lanes[i];
}

__global__ void reverse_blocks(const float* values, float* reversed) {
  __shared__ float staging[kRegressed ? 12000 : kBlock];
  staging[threadIdx.x] = values[kernels::global_thread()];
  __syncthreads();
  reversed[kernels::global_thread()] = staging[kBlock - 1 - threadIdx.x];
}

__global__ void add_bias(float* values) {
  values[kernels::global_thread()] += 1;
}

__global__ void clamp(float* values) {
  values[kernels::global_thread()] = fmaxf(values[kernels::global_thread()], 0);
}

__global__ void activate(float* values) {
  float value = values[kernels::global_thread()];
  for (int step = 0; step < 8; ++step) value = kRegressed ? tanf(value) : __tanf(value);
  values[kernels::global_thread()] = value;
}

__global__ void iterate(float* values, int steps) {
  float value = values[kernels::global_thread()];
  for (int step = 0; step < steps; ++step) value = value * value - 0.5F;
  values[kernels::global_thread()] = value;
}

void spills(wg::Case& c) {
  c.launch(mix, {512, kBlock}, c.inout<float>(std::size_t{48} * 512 * kBlock), 16);
}

void occupancy(wg::Case& c) {
  c.launch(reverse_blocks, {kBlocks, kBlock}, c.input<float>(kCount), c.scratch<float>(kCount));
}

// It ignores the stream that it is given, as much ported code does.
void added_launch(wg::Case& c) {
  float* values = c.inout<float>(kCount);
  c.run([=] {
    add_bias<<<kBlocks, kBlock>>>(values);
    if (kRegressed) clamp<<<kBlocks, kBlock>>>(values);
  });
}

void added_synchronisation(wg::Case& c) {
  float* values = c.inout<float>(kCount);
  c.run([=](cudaStream_t stream) {
    for (int step = 0; step < 16; ++step) {
      add_bias<<<kBlocks, kBlock, 0, stream>>>(values);
      if (kRegressed) WARPGAUGE_CHECK(cudaStreamSynchronize(stream));
    }
  });
}

void inner_kernel(wg::Case& c) {
  float* values = c.inout<float>(kCount);
  c.run([=](cudaStream_t stream) {
    add_bias<<<kBlocks, kBlock, 0, stream>>>(values);
    activate<<<kBlocks, kBlock, 0, stream>>>(values);
    clamp<<<kBlocks, kBlock, 0, stream>>>(values);
  });
}

void argument(wg::Case& c) {
  c.launch(iterate, {kBlocks, kBlock}, c.inout<float>(kCount), kRegressed ? 400 : 200);
}

WARPGAUGE_BENCHMARK(spills, spills);
WARPGAUGE_BENCHMARK(occupancy, occupancy);
WARPGAUGE_BENCHMARK(added_launch, added_launch);
WARPGAUGE_BENCHMARK(added_synchronisation, added_synchronisation);
WARPGAUGE_BENCHMARK(inner_kernel, inner_kernel);
WARPGAUGE_BENCHMARK(argument, argument);

}  // namespace
