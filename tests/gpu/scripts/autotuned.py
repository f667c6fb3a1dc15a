"""An autotuned Triton kernel, after a question that starts CUDA. It notes each trial in a file."""

import torch
import triton
import triton.language as tl
from triton.testing import do_bench

import warpgauge as wg

assert torch.cuda.is_available()


def trial(work, quantiles):
    with open("trials", "a") as log:  # noqa: PTH123
        log.write("x")
    return do_bench(work, quantiles=quantiles)


@triton.autotune([triton.Config({"BLOCK": each}) for each in (256, 1024)], ["n"], do_bench=trial)
@triton.jit
def double_kernel(source, target, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, 2 * tl.load(source + at, at < n), at < n)


@wg.benchmark
def double(case):
    source = torch.rand(1 << 22, device="cuda")
    target, n = torch.empty_like(source), source.numel()
    case.run(
        lambda: double_kernel[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](source, target, n)
    )
    case.expect(target, 2 * source)


wg.main()
