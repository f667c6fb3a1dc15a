"""Wrong work that looks fast, and right work that looks like it. See test_gpu_wrong_work.py."""

from functools import cache

import cupy as cp
import torch
from spinning import spin

import warpgauge as wg

N = 1 << 16
store = cp.RawKernel('extern "C" __global__ void store(float* x, long i) { x[i] = 1; }', "store")


def normal(*shape):
    return torch.randn(shape, device="cuda")


@wg.benchmark
def wrong_remembers(case):
    x = normal(N)
    remembered = cache(lambda: x.exp())
    case.expect(case.run(lambda: remembered().clone()), x.exp())


@wg.benchmark
def wrong_on_other_values(case):
    x = case.input(normal(N).abs(), other=normal(N))
    case.expect(case.run(torch.add, x, 1), lambda: x.abs() + 1)


@wg.benchmark
def wrong_reads_fresh_memory(case):
    x = normal(N)
    out = torch.empty_like(x)
    case.run(lambda: out.copy_(torch.empty_like(x)))
    case.expect(out, x.exp().cpu())


@wg.benchmark
def wrong_zeros(case):
    x = torch.rand(8, 32768, device="cuda", dtype=torch.bfloat16)
    case.expect(case.run(torch.zeros_like, x), x.softmax(1))


@wg.benchmark(workload={"of": ["torch", "cupy"]})
def wrong_past_the_end(case):
    def work():
        out = normal(1001) if case["of"] == "torch" else cp.empty(1001, cp.float32)
        address = out.data_ptr() if case["of"] == "torch" else out.data.ptr
        store((1,), (1,), (cp.uint64(address), cp.int64(1001)))

    case.run(work)


@wg.benchmark(workload={"how": ["declared", "presumed"]})
def changes_input(case):
    x = case.input(normal(N)) if case["how"] == "declared" else normal(N)
    case.expect(case.run(lambda: x.abs_() + 1), x.abs() + 1)


@wg.benchmark
def right_with_a_function(case):
    x, y = case.input(normal(N)), case.inout(normal(N))
    case.run(y.add_, x)
    case.expect(y, lambda: x + y)


@wg.benchmark(tune={"turn": [1, 2]})
def right_packed_once(case):
    weights = case.once(lambda: normal(64, 64))
    packed = case.once(lambda: weights.t().contiguous())
    x = normal(64, 64)
    case.expect(case.run(lambda: x * packed.t()), x * weights)


@wg.benchmark
def right_indices(case):
    x, indices = normal(N), torch.randperm(N, device="cuda")
    case.expect(case.run(torch.gather, x, 0, indices), x[indices])


@wg.benchmark
def right_scratch(case):
    x, scratch = normal(N), normal(N)
    case.expect(case.run(lambda: torch.exp(x, out=scratch) + 1), x.exp() + 1)


@wg.benchmark
def right_softmax(case):
    x = torch.rand(8, 32768, device="cuda", dtype=torch.bfloat16)
    case.expect(case.run(torch.softmax, x, 1), x.double().softmax(1).bfloat16())


@wg.benchmark
def right_in_cupy(case):
    x = cp.linspace(0, 1, 1001, dtype=cp.float32)
    case.expect(case.run(lambda: cp.sqrt(x + 1)), cp.sqrt(x + 1))


@wg.benchmark
def right_awaited_stream(case):
    side = cp.cuda.Stream(non_blocking=True)

    def work():
        with side:
            spin(60)
        side.synchronize()
        spin(2)

    case.run(work)


wg.main()
