// What device code spells differently on NVIDIA's and AMD's cards.
#pragma once

#include <cstdint>

#include <warpgauge/platform.hpp>

namespace warpgauge::gpu {

/// No card's warp, or wavefront, is smaller.
constexpr unsigned kLeastWarpSize = 32;

#ifndef __HIP__

__device__ constexpr unsigned warp_size() {
  return 32;
}

/// Every thread of the warp calls it.
__device__ inline float shuffle_down(float value, unsigned lanes) {
  return __shfl_down_sync(0xffffffff, value, lanes);
}

/// These two go past L1 where the card has a way to.
template <typename T>
__device__ T load_from_l2(const T* address) {
  return __ldcg(address);
}

template <typename T>
__device__ void store_to_l2(T* address, T value) {
  __stcg(address, value);
}

/// The steady clock, whose rate does not follow the multiprocessors'.
__device__ inline std::uint64_t steady_ticks() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// The multiprocessor's own cycles between two readings of clock64().
__device__ inline std::uint64_t cycles_between(long long earlier, long long later) {
  return later - earlier;
}

/// True on one multiprocessor of the card, or on none.
__device__ inline bool on_first_multiprocessor() {
  unsigned multiprocessor = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  return multiprocessor == 0;
}

#else

__device__ inline unsigned warp_size() {
  return warpSize;
}

__device__ inline float shuffle_down(float value, unsigned lanes) {
  return __shfl_down(value, lanes);
}

template <typename T>
__device__ T load_from_l2(const T* address) {
  return *address;
}

template <typename T>
__device__ void store_to_l2(T* address, T value) {
  *address = value;
}

// 25 MHz on an MI200, and 100 MHz on an MI300. Before HIP 5.4 it stands still on gfx11.
__device__ inline std::uint64_t steady_ticks() {
#ifdef __HIP_DEVICE_COMPILE__
  return wall_clock64();
#else
  return 0;  // HIP 5.2 does not declare it in the pass for the host, which runs none of this.
#endif
}

// The counter of gfx11 has 20 bits, so the readings must be under 300 µs apart there.
__device__ inline std::uint64_t cycles_between(long long earlier, long long later) {
  constexpr long long kShortCounterCycles = 1 << 20;
  return later < earlier ? later + kShortCounterCycles - earlier : later - earlier;
}

// The dies of a card number their compute units alike.
__device__ inline bool on_first_multiprocessor() {
  return false;
}

#endif

}  // namespace warpgauge::gpu
