"""The kernels that timers.py and gates.py measure. Importing this does not start CUDA."""

from collections.abc import Callable

import cupy as cp
import torch
import triton
import triton.language as tl

_SPIN = cp.RawKernel(
    r"""
    __device__ unsigned long long now() {
      unsigned long long time;
      asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
      return time;
    }
    // From the edge of a tick, as kernels/spin.cu does.
    extern "C" __global__ void spin(unsigned long long nanoseconds) {
      const unsigned long long entered = now();
      unsigned long long start = entered;
      while (start == entered) start = now();
      while (now() - start < nanoseconds) {}
    }
    """,
    "spin",
)


@triton.jit
def _add(a: tl.tensor, b: tl.tensor, out: tl.tensor, block: tl.constexpr) -> None:
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(out + at, tl.load(a + at) + tl.load(b + at))


@triton.jit
def _softmax(x: tl.tensor, out: tl.tensor, columns: tl.constexpr) -> None:
    at = tl.program_id(0) * columns + tl.arange(0, columns)
    row = tl.load(x + at)
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0))


@triton.jit
def _negate(x: tl.tensor) -> None:
    at = tl.arange(0, 1024)
    tl.store(x + at, -tl.load(x + at))


# The work, its output, and what that should hold.
Job = tuple[Callable[[], object], torch.Tensor, torch.Tensor]


def spin(microseconds: int) -> None:
    _SPIN((1,), (1,), (cp.uint64(1000 * microseconds),))


def add(count: int, block: int) -> Job:
    a, b, out = (torch.rand(count, device="cuda") for _ in range(3))
    return lambda: _add[(count // block,)](a, b, out, block), out, a + b


def softmax(rows: int, warps: int) -> Job:
    x, out = (torch.rand(rows, 1024, device="cuda") for _ in range(2))
    return lambda: _softmax[(rows,)](x, out, 1024, num_warps=warps), out, x.softmax(1)


def run_unrelated_kernel() -> None:
    _negate[(1,)](torch.ones(1024, device="cuda"))
