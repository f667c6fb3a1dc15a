// Ten kernels that each get slower in a common way when REGRESSED is 1. cause_score.py gates them.
// The rules for causes were developed on other kernels. Do not fit them to these.

#include <cuda_fp16.h>

#include <warpgauge/warpgauge.hpp>

#include "kernels/index.cuh"
#include "kernels/resident_threads.cuh"

namespace {

constexpr bool kRegressed = REGRESSED != 0;
constexpr unsigned kCount = 1 << 22;
constexpr unsigned kBlock = 128;
constexpr unsigned kBlocks = kCount / kBlock;
constexpr unsigned kFields = 8;

__global__ void halve(const __half* values, __half* halved) {
  const std::size_t i = kernels::global_thread();
  if constexpr (kRegressed) {
    for (std::size_t k = 8 * i; k < 8 * i + 8; ++k)
      halved[k] = __hmul(values[k], __float2half(0.5F));
  } else {
    float4 packed = reinterpret_cast<const float4*>(values)[i];
    auto* pairs = reinterpret_cast<__half2*>(&packed);
    for (int k = 0; k < 4; ++k) pairs[k] = __hmul2(pairs[k], __float2half2_rn(0.5F));
    reinterpret_cast<float4*>(halved)[i] = packed;
  }
}

__global__ void sigmoid(float* values) {
  constexpr std::conditional_t<kRegressed, double, float> kOne = 1;
  for (std::size_t i = kernels::global_thread(); i < kCount; i += std::size_t{gridDim.x} * kBlock) {
    values[i] = static_cast<float>(kOne / (kOne + exp(-kOne * values[i])));
  }
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array is host code
__global__ void __launch_bounds__(kBlock, kRegressed ? kernels::kResidentThreads / kBlock : 1)
    outer_products(const float* factors, float* products, int depth) {
  constexpr int kSide = 8;
  const std::size_t own = kernels::global_thread();
  float sums[kSide][kSide]{};
  for (int k = 0; k < depth; ++k) {
#pragma unroll
    for (int i = 0; i < kSide * kSide; ++i) {
      sums[i / kSide][i % kSide] +=
          factors[(k * kSide + i / kSide) * kBlock + threadIdx.x] * factors[k * kSide + i % kSide];
    }
  }
#pragma unroll
  for (int i = 0; i < kSide * kSide; ++i)
    products[own + i * std::size_t{gridDim.x} * kBlock] = sums[i / kSide][i % kSide];
}

__global__ void count_digits(const int* values, int* modes) {
  constexpr unsigned kBins = 32;
  __shared__ int bins[kBins * kBlock];
  const auto own = [&](unsigned bin) -> int& {
    return bins[kRegressed ? threadIdx.x * kBins + bin : bin * kBlock + threadIdx.x];
  };
  for (unsigned bin = 0; bin < kBins; ++bin) own(bin) = 0;
  for (unsigned i = 0; i < 16; ++i)
    ++own(values[(blockIdx.x * 16 + i) * kBlock + threadIdx.x] % kBins);
  int most = 0;
  for (unsigned bin = 0; bin < kBins; ++bin) most = max(most, own(bin));
  modes[kernels::global_thread()] = most;
}
// NOLINTEND(modernize-avoid-c-arrays)

__global__ void move_particles(float* particles, unsigned count) {
  const std::size_t i = kernels::global_thread();
  const auto field = [&](unsigned which) -> float& {
    return particles[kRegressed ? i * kFields + which : std::size_t{which} * count + i];
  };
  for (unsigned axis = 0; axis < 3; ++axis) field(axis) += 0.01F * field(axis + 3);
}

__global__ void gather(const int* indices, const float* table, float* found) {
  found[kernels::global_thread()] = table[indices[kernels::global_thread()]];
}

__global__ void square(const float* values, float* squares) {
  squares[kernels::global_thread()] =
      values[kernels::global_thread()] * values[kernels::global_thread()];
}

__global__ void negate(float* values) {
  values[kernels::global_thread()] = -values[kernels::global_thread()];
}

__global__ void add_up(const float* values, float* sum) {
  float own = values[kernels::global_thread()];
  if constexpr (!kRegressed) {
    for (int offset = 16; offset > 0; offset /= 2) own += __shfl_down_sync(~0U, own, offset);
  }
  if (kRegressed || threadIdx.x % 32 == 0) atomicAdd(sum + blockIdx.x % 1024, own);
}

__global__ void box_filter(const float* values, float* sums, int width) {
  float sum = 0;
  for (int i = 0; i < width; ++i) sum += values[kernels::global_thread() + i];
  sums[kernels::global_thread()] = sum;
}

WARPGAUGE_BENCHMARK(vector_load, [](wg::Case& c) {
  c.launch(halve, {kBlocks / 2, kBlock}, c.input<__half>(4UL * kCount),
           c.scratch<__half>(4UL * kCount));
});

WARPGAUGE_BENCHMARK(stray_double,
                    [](wg::Case& c) { c.launch(sigmoid, {4096, kBlock}, c.inout<float>(kCount)); });

WARPGAUGE_BENCHMARK(spills, [](wg::Case& c) {
  c.launch(outer_products, {512, kBlock}, c.input<float>(kCount), c.scratch<float>(kCount), 32);
});

WARPGAUGE_BENCHMARK(bank_conflict, [](wg::Case& c) {
  c.launch(count_digits, {kBlocks / 16, kBlock}, c.input<int>(kCount), c.scratch<int>(kCount / 16));
});

WARPGAUGE_BENCHMARK(uncoalesced, [](wg::Case& c) {
  c.launch(move_particles, {kBlocks / 4, kBlock}, c.inout<float>(2UL * kCount), kCount / 4);
});

WARPGAUGE_BENCHMARK(occupancy, [](wg::Case& c) {
  c.launch(gather, wg::Shape(kBlocks, kBlock).shared(kRegressed ? 40000 : 0), c.input<int>(kCount),
           c.input<float>(100), c.scratch<float>(kCount));
});

WARPGAUGE_BENCHMARK(added_launch, [](wg::Case& c) {
  const auto squares = c.scratch<float>(kCount);
  c.launch(square, {kBlocks, kBlock}, c.input<float>(kCount), squares);
  if (kRegressed) c.launch(negate, {kBlocks, kBlock}, squares);
});

void added_synchronisation(wg::Case& c) {
  float* values = c.inout<float>(kCount);
  c.run([=](cudaStream_t stream) {
    for (unsigned chunk = 0; chunk < 16; ++chunk) {
      negate<<<kBlocks / 16, kBlock, 0, stream>>>(values + std::size_t{chunk} * kCount / 16);
      if (kRegressed) WARPGAUGE_CHECK(cudaDeviceSynchronize());
    }
  });
}
WARPGAUGE_BENCHMARK(added_synchronisation, added_synchronisation);

void inner_kernel(wg::Case& c) {
  const float* values = c.input<float>(kCount);
  float* squares = c.scratch<float>(kCount);
  float* sums = c.zeroed<float>(1024);
  c.run([=](cudaStream_t stream) {
    square<<<kBlocks, kBlock, 0, stream>>>(values, squares);
    add_up<<<kBlocks, kBlock, 0, stream>>>(squares, sums);
    negate<<<1024 / kBlock, kBlock, 0, stream>>>(sums);
  });
}
WARPGAUGE_BENCHMARK(inner_kernel, inner_kernel);

WARPGAUGE_BENCHMARK(argument, [](wg::Case& c) {
  c.launch(box_filter, {kBlocks, kBlock}, c.input<float>(kCount + 64), c.scratch<float>(kCount),
           kRegressed ? 48 : 16);
});

}  // namespace
