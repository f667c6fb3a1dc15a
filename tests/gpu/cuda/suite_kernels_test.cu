#include <gtest/gtest.h>

#include <warpgauge/gpu_error.hpp>
#include <warpgauge/occupancy.hpp>

#include "device/resources.hpp"
#include "kernels/for_each.cuh"
#include "kernels/histogram.cuh"
#include "kernels/linear_ode.cuh"
#include "kernels/textbook.cuh"
#include "kernels/transpose.cuh"
#include "kernels/tuned_add.cuh"
#include "kernels/tuned_reduce.cuh"

namespace warpgauge {
namespace {

class SuiteKernels : public testing::Test {
 protected:
  void SetUp() override {
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) GTEST_SKIP() << "no GPU";
  }

  cudaDeviceProp device{};
};

template <int Items>
constexpr auto kForEach = kernels::for_each<Items, kernels::AddInto, float, float, float>;

template <typename... Kernels>
std::vector<const void*> addresses(Kernels... kernel) {
  return {reinterpret_cast<const void*>(kernel)...};
}

std::vector<const void*> every_kernel() {
  using namespace kernels;
  return addresses(vector_add, reduce_sum, saxpy, vector_mul, histogram, linear_ode, transpose,
                   kForEach<1>, kForEach<2>, kForEach<4>, kForEach<8>, kForEach<16>,
                   tuned_add<float2>, tuned_add<float4>, tuned_reduce<1>, tuned_reduce<2>,
                   tuned_reduce<4>, tuned_reduce<8>);
}

cudaFuncAttributes opted_in(const void* kernel, int dynamic_shared_bytes) {
  WARPGAUGE_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       dynamic_shared_bytes));
  cudaFuncAttributes attributes{};
  WARPGAUGE_CHECK(cudaFuncGetAttributes(&attributes, kernel));
  return attributes;
}

TEST_F(SuiteKernels, OccupancyAgreesWithTheRuntimeAtEveryBlockSize) {
  for (const void* kernel : every_kernel()) {
    const cudaFuncAttributes attributes = opted_in(kernel, 60 * 1024);
    for (int block = 1; block <= device.maxThreadsPerBlock; ++block) {
      for (const int shared : {0, 4 * block, 20'000, 60 * 1024, 64 * 1024}) {
        int blocks = 0;
        WARPGAUGE_CHECK(
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block, shared));
        ASSERT_EQ(occupancy_at(attributes, device, block, shared).blocks_per_multiprocessor, blocks)
            << attributes.numRegs << " registers, block " << block << ", shared " << shared;
      }
    }
  }
}

struct SharedPerThread {
  __host__ __device__ std::size_t operator()(std::size_t block) const { return bytes * block; }
  std::size_t bytes;
};

TEST_F(SuiteKernels, HeuristicAgreesWithTheRuntime) {
  for (const void* kernel : every_kernel()) {
    const cudaFuncAttributes attributes = opted_in(kernel, 60 * 1024);
    for (const std::size_t bytes : {0, 4, 100, 300, 1000}) {
      int grid = 0;
      int block = 0;
      WARPGAUGE_CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, kernel, 60 * bytes));
      EXPECT_EQ(block_size_with_maximum_potential_occupancy(attributes, device, 60 * bytes),
                std::size_t(block));
      const SharedPerThread shared{bytes};
      WARPGAUGE_CHECK(
          cudaOccupancyMaxPotentialBlockSizeVariableSMem(&grid, &block, kernel, shared));
      EXPECT_EQ(block_size_with_maximum_potential_occupancy(attributes, device, shared),
                std::size_t(block));
    }
  }
}

template <typename T>
void poke(T* where, T value) {
  WARPGAUGE_CHECK(cudaMemcpy(where, &value, sizeof(T), cudaMemcpyHostToDevice));
}

/// Reads an element that a launch should have written, and clears it for the next launch.
template <typename T>
T take(T* where) {
  T value{};
  WARPGAUGE_CHECK(cudaGetLastError());
  WARPGAUGE_CHECK(cudaMemcpy(&value, where, sizeof(T), cudaMemcpyDeviceToHost));
  poke(where, T{});
  return value;
}

// The arrays are zero but for one element past 2^32, which a 32-bit index never reaches.
TEST_F(SuiteKernels, IndexesBeyond32Bits) {
  constexpr std::size_t kRows = 65'600;
  constexpr std::size_t n = kRows * kRows;
  constexpr std::size_t kFar = n - kRows - 2;  // on the diagonal, so a transpose leaves it there
  constexpr unsigned kBlock = 256;
  if (device.totalGlobalMem < 9 * n) GTEST_SKIP() << "needs " << (9 * n >> 30) << " GiB";
  const detail::DeviceMemory memory = detail::allocate_device(2 * n * sizeof(float));
  WARPGAUGE_CHECK(cudaMemset(memory.get(), 0, 2 * n * sizeof(float)));
  auto* in = static_cast<float*>(memory.get());
  float* out = in + n;
  auto* words = reinterpret_cast<unsigned*>(out);
  poke(in + kFar, 3.0F);
  const auto grid = [](std::size_t items) { return grid_size_covering(n, kBlock, items); };

  kernels::vector_add<<<grid(1), kBlock>>>(in, in, out, n);
  EXPECT_EQ(take(out + kFar), 6);
  kernels::vector_mul<<<grid(1), kBlock>>>(in, in, out, n);
  EXPECT_EQ(take(out + kFar), 9);
  kernels::saxpy<<<grid(1), kBlock>>>(4, in, out, n);
  EXPECT_EQ(take(out + kFar), 12);
  kernels::for_each<4><<<grid(4), kBlock>>>(n, kernels::AddInto{}, out, in, in);
  EXPECT_EQ(take(out + kFar), 6);
  kernels::tuned_add<float4><<<grid(4), kBlock>>>(in, in, out, n);
  EXPECT_EQ(take(out + kFar), 6);
  kernels::transpose<<<dim3(kRows / 16, kRows / 16), dim3(16, 16)>>>(in, out, kRows, kRows);
  EXPECT_EQ(take(out + kFar), 3);
  kernels::reduce_sum<<<grid(1), kBlock, kBlock * sizeof(float)>>>(in, out, n);
  EXPECT_EQ(take(out + kFar / kBlock), 3);
  kernels::tuned_reduce<4><<<1000, kBlock>>>(in, n, out + 2, words + 1, out);
  EXPECT_EQ(take(out), 3);

  auto* keys = reinterpret_cast<unsigned*>(in);
  poke(keys + kFar, 1U);
  kernels::histogram<<<1000, kBlock, 2 * sizeof(unsigned)>>>(keys, n, words, 2);
  EXPECT_EQ(take(words + 1), 1U);

  // The last system's last matrix entry is the far element: one step gives x + 2x.
  const std::size_t systems = n / (kernels::kOdeOrder * kernels::kOdeOrder);
  const std::size_t states = systems * kernels::kOdeOrder;
  poke(in + n - 1, 2.0F);
  poke(out + states - 1, 5.0F);
  kernels::linear_ode<<<grid_size_covering(systems, kBlock), kBlock>>>(in, out, out + states,
                                                                       systems, 1);
  EXPECT_EQ(take(out + 2 * states - 1), 15);
}

}  // namespace
}  // namespace warpgauge
