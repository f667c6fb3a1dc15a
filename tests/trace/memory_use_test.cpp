#include "trace/memory_use.hpp"

#include <gtest/gtest.h>

namespace warpgauge::detail {
namespace {

template <typename Parameters>
void call(MemoryUse& use, const char* name, const Parameters& parameters) {
  CUpti_CallbackData data{};
  data.functionName = name;
  data.functionParams = &parameters;
  use.note(data);
}

void allocate(MemoryUse& use, CUdeviceptr address, std::size_t bytes) {
  call(use, "cuMemAlloc_v2", cuMemAlloc_v2_params{&address, bytes});
}

TEST(MemoryUse, ThePeakIsWhatWasHeldAtOnce) {
  MemoryUse use;
  allocate(use, 1, 100);
  allocate(use, 2, 50);
  call(use, "cuMemFreeAsync_ptsz", cuMemFreeAsync_params{1, nullptr});
  allocate(use, 3, 60);
  EXPECT_EQ(use.peak(), 150);
  EXPECT_EQ(use.net(), 110);
}

TEST(MemoryUse, ACallThatReplacesItsLastResultTakesItsSizeAndKeepsNothing) {
  MemoryUse use;
  allocate(use, 1, 100);
  use.restart();
  call(use, "cuMemFree_v2", cuMemFree_v2_params{1});
  allocate(use, 1, 100);
  EXPECT_EQ(use.peak(), 100);
  EXPECT_EQ(use.net(), 0);
}

TEST(MemoryUse, MappedPagesCountAndTheHostsMemoryDoesNot) {
  MemoryUse use;
  void* pinned = nullptr;
  call(use, "cuMemAllocHost_v2", cuMemAllocHost_v2_params{&pinned, 1000});
  call(use, "cuMemMap", cuMemMap_params{8, 64, 0, 0, 0});
  call(use, "cuMemFree_v2", cuMemFree_v2_params{99});
  call(use, "cuMemUnmap", cuMemUnmap_params{8, 64});
  EXPECT_EQ(use.peak(), 64);
  EXPECT_EQ(use.net(), 0);
}

}  // namespace
}  // namespace warpgauge::detail
