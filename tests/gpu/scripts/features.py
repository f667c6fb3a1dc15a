"""Benchmarks that are right, and ones that are wrong in the ways that their names say."""

import ctypes
import os
import time

import cupy as cp
import numpy as np
import torch
import triton
import triton.language as tl
from spinning import spin

import warpgauge as wg

N = 1 << 18
SCATTER = cp.RawKernel('extern "C" __global__ void put(float* p, long i) { p[i] = 1; }', "put")


@triton.jit
def add_kernel(a, b, out, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(out + at, tl.load(a + at) + tl.load(b + at))


def rand(*shape, dtype=torch.float32):
    return torch.rand(*shape, device="cuda").to(dtype)


@wg.benchmark(workload={"n": [N]}, tune={"block": [128, 256]}, ship={"block": 256})
def add(case):
    a, b = case.once(lambda: (rand(N), rand(N)))
    out, block = torch.empty_like(a), case["block"]
    case.run(lambda: add_kernel[(N // block,)](a, b, out, block))
    case.expect(out, a + b)
    case.bytes(12 * N)
    case.flops(N)
    case.counter("answer", 42)


@wg.benchmark(
    workload={"dtype": [torch.bfloat16, torch.complex64, torch.bool, torch.float8_e4m3fn]}
)
def returned(case):
    x = rand(64, 32, dtype=case["dtype"])
    result = case.run(lambda: (x.t().clone(), None))
    case.expect(result[0], x.t().contiguous().cpu())


@wg.benchmark(tune={"step": [1, 2]})
def in_place(case):
    x, expected = case.once(lambda: (torch.ones(N, device="cuda"), np.full(N, 3, np.float32)))
    case.run(case.inout(x).mul_, 3)
    case.expect(x, expected)


@wg.benchmark
def accumulates(case):
    total, x = case.zeroed(cp.ones(N, cp.int32)), cp.arange(N, dtype=cp.int32)
    case.run(cp.add, total, x, total)
    case.expect(total, x)


@wg.benchmark
def backward(case):
    x = rand(N).requires_grad_()
    y = (3 * x).sum()
    case.expect(case.run(torch.autograd.grad, y, x, retain_graph=True)[0], torch.full_like(x, 3))


@wg.benchmark
def random_numbers(case):
    case.run(rand(N).uniform_)


@wg.benchmark(workload={"atol": [0.5, 0.01]})
def tolerance(case):
    x = rand(N)
    case.expect(case.run(lambda: x + 0.1), x, atol=case["atol"], rtol=0)


@wg.benchmark
def own_current_stream(case):
    cp.cuda.Stream(non_blocking=True).use()
    case.run(spin, 200)


@wg.benchmark
def slow_first_call(case):
    delays = [0.3]

    def work():
        time.sleep(delays.pop() if delays else 0)
        spin(200)

    cp.cuda.Stream.null.use()
    case.run(work)


@triton.autotune([triton.Config({"block": b}) for b in (128, 512)], key=[], do_bench=wg.do_bench)
@triton.jit
def tuned_fill(out, block: tl.constexpr):
    tl.store(out + tl.program_id(0) * block + tl.arange(0, block), 1.0)


@wg.benchmark
def autotuned(case):
    out = rand(N)
    case.run(lambda: tuned_fill[lambda meta: (N // meta["block"],)](out))
    case.expect(out, torch.ones_like(out))


@wg.benchmark(workload={"why": ["asked", "memory"]})
def skipped(case):
    if case["why"] == "asked":
        case.skip("not today")
    torch.empty(1 << 42, device="cuda")


@wg.benchmark
def wrong_half(case):
    a = rand(N)
    out = a + a
    case.run(lambda: add_kernel[(N // 256,)](a, a, out, 128))
    case.expect(out, a + a)


@wg.benchmark
def wrong_stream(case):
    side = cp.cuda.Stream(non_blocking=True)

    def work():
        with side:
            spin(300)

    case.run(work)


@wg.benchmark(tune={"way": ["raises", "in work", "address", "crash", "exits", "right"]})
def fault(case):
    way, x = case["way"], rand(N)
    if way == "raises":
        raise ValueError("told to")
    if way == "crash":
        ctypes.string_at(0)
    if way == "exits":
        os._exit(7)
    index = np.int64(1 << 40 if way == "address" else 0)
    case.run(lambda: 1 / 0 if way == "in work" else SCATTER((1,), (1,), (x.data_ptr(), index)))


wg.main()
