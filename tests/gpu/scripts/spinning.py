"""A CuPy kernel that takes as long as it is told to."""

import cupy as cp

_KERNEL = cp.RawKernel(
    r"""
    __device__ unsigned long long now() {
      unsigned long long time;
      asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
      return time;
    }
    extern "C" __global__ void spin(unsigned long long nanoseconds) {
      const unsigned long long start = now();
      while (now() - start < nanoseconds) {}
    }
    """,
    "spin",
)


def spin(microseconds):
    _KERNEL((1,), (1,), (cp.uint64(1000 * microseconds),))
