// Compiled with EXTRA_PERCENT, with FAULTY, or with HARMLESS_EDIT, which picks a row of kHarmless.

#include "benchmarks/scorecard/edited_kernels.cuh"

#include <array>

#include "benchmarks/scorecard/edit.hpp"
#include "kernels/index.cuh"

namespace scorecard {
namespace {

struct Harmless {
  std::size_t unused_bytes;
  bool benchmark_first;
  int unrelated_steps;
  std::size_t global_words;
};

constexpr std::size_t kMiB = 1 << 20;
constexpr std::array<Harmless, 9> kHarmless{{{0, false, 1, 1},
                                             {4096, false, 1, 1},
                                             {3 * kMiB, false, 1, 1},
                                             {37 * kMiB, false, 1, 1},
                                             {0, false, 37, 1},
                                             {0, true, 5, 1},
                                             {0, false, 1, 3 * kMiB},
                                             {10 * kMiB, true, 19, 1},
                                             {200 * kMiB, true, 11, kMiB}}};
constexpr int kUnrelatedSteps = kHarmless[HARMLESS_EDIT].unrelated_steps;
constexpr std::size_t kGlobalWords = kHarmless[HARMLESS_EDIT].global_words;
constexpr bool kFaulty = FAULTY != 0;

__device__ float unrelated_global[kGlobalWords];
__device__ unsigned steady_launches;

__device__ bool one_in_fifty() {
  auto hash = static_cast<std::uint64_t>(clock64()) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
  return (hash >> 33) % 50 == 0;
}

}  // namespace

const Edit kEdit{EXTRA_PERCENT, kHarmless[HARMLESS_EDIT].unused_bytes,
                 kHarmless[HARMLESS_EDIT].benchmark_first};

__global__ void unrelated(float* values, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  float value = unrelated_global[i % kGlobalWords];
#pragma unroll
  for (int step = 0; step < kUnrelatedSteps; ++step) value = sinf(value + 1);
  if (i < n) values[i] = value;
}

__global__ void add(const float* a, const float* b, float* sum, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  if (i < n) sum[i] = a[i] + b[i];
}

__global__ void total(const int* values, int* sum, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  int own = i < n ? values[i] : 0;
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    own += __shfl_down_sync(~0U, own, offset);
  if (threadIdx.x % warpSize == 0) atomicAdd(sum, own);
}

__global__ void blur(const float* values, float* sums, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  if (i < n) sums[i] = values[i] + values[i + 1] + values[i + 2];
}

__global__ void steady(std::int64_t cycles) {
  const std::int64_t start = clock64();
  const bool fifth = ++steady_launches % 5 == 0;
  while (clock64() - start < (kFaulty && fifth ? 5 * cycles : cycles)) {
  }
}

__global__ void racy_add(const float* a, const float* b, float* sum, std::size_t n) {
  const std::size_t i = kernels::global_thread();
  if (i < n) sum[i] = kFaulty && i == 0 && one_in_fifty() ? a[i] : a[i] + b[i];
}

}  // namespace scorecard
