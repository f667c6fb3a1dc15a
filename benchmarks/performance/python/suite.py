"""The benchmarks that timers.py and gates.py run. Its own flags stand for edits to it."""

import argparse

import kernels
import torch

import warpgauge as wg

parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
parser.add_argument("--extra-tensor-kib", type=int, default=0)
parser.add_argument("--unrelated-kernel", action="store_true")
parser.add_argument("--more-blocks", type=int, default=0, help="slows ten_us down")
edits, flags = parser.parse_known_args()


def describe(case: wg.Case, job: kernels.Job) -> None:
    work, out, expected = job
    case.run(work)
    case.expect(out, expected)


def edit(case: wg.Case) -> None:
    if edits.extra_tensor_kib:
        case.once(lambda: torch.ones(edits.extra_tensor_kib * 256, device="cuda"))
    if edits.unrelated_kernel:
        kernels.run_unrelated_kernel()


@wg.benchmark(workload={"us": [2, 5, 20, 100]})
def spin(case: wg.Case) -> None:
    case.run(kernels.spin, case["us"])


@wg.benchmark(workload={"n": [1 << 20, 1 << 22, 1 << 24]}, tune={"block": [256, 512, 1024, 2048]})
def add(case: wg.Case) -> None:
    edit(case)
    describe(case, kernels.add(case["n"], case["block"]))


@wg.benchmark(workload={"rows": [1024, 8192]}, tune={"warps": [2, 4, 8]})
def softmax(case: wg.Case) -> None:
    edit(case)
    describe(case, kernels.softmax(case["rows"], case["warps"]))


@wg.benchmark
def ten_us(case: wg.Case) -> None:
    describe(case, kernels.add(1024 * (2900 + edits.more_blocks), 1024))


wg.main(flags)
