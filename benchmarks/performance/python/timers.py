"""Compares warpgauge with Triton's and PyTorch's timers on this GPU, and prints a Markdown table.

Every timer measures in the same number of processes, each forked after the imports.
"""

import multiprocessing
import statistics
from collections.abc import Callable
from functools import partial

import cupy as cp
import kernels
import torch
import triton.testing
from running import times_us

import warpgauge as wg

PROCESSES = 8
SPINS_US = (2, 5, 20, 100)
SELECTION = "--benchmark_filter=^spin/|^add/n:1048576/block:1024/"

Work = Callable[[], object]


def torch_timer_ms(work: Work) -> float:
    from torch.utils import benchmark  # Importing it starts CUDA, which rules out a fork.

    timer = benchmark.Timer("work()", globals={"work": work})
    return float(1e3 * timer.blocked_autorange(min_run_time=0.05).median)


TIMERS_MS: dict[str, Callable[[Work], float]] = {
    "warpgauge's `do_bench`": wg.do_bench,
    "Triton's `do_bench`": triton.testing.do_bench,
    "`do_bench_cudagraph`": partial(triton.testing.do_bench_cudagraph, rep=5),
    "`torch.utils.benchmark`": torch_timer_ms,
}


def spin_on_torchs_stream(microseconds: int) -> None:
    """do_bench_cudagraph captures only PyTorch's stream."""
    if stream := torch.cuda.current_stream().cuda_stream:
        with cp.cuda.ExternalStream(stream):
            kernels.spin(microseconds)
    else:
        kernels.spin(microseconds)


def read_all_us(_process: int) -> dict[str, list[float]]:
    works: list[Work] = [partial(spin_on_torchs_stream, length) for length in SPINS_US]
    works.append(kernels.add(1 << 20, 1024)[0])
    return {name: [1e3 * timer(work) for work in works] for name, timer in TIMERS_MS.items()}


def print_row(name: str, columns: list[list[float]]) -> None:
    """A column holds each process's time."""
    means = [f"{statistics.mean(column):.2f}" for column in columns]
    add = columns[-1]
    print("|", " | ".join([name, *means, f"{max(add) - min(add):.3f}"]), "|", flush=True)


def main() -> None:
    spins = " | ".join(f"{length} µs spin" for length in SPINS_US)
    print(f"| timer, in µs | {spins} | 1M add | its range over {PROCESSES} processes |")
    print("| --- " * (len(SPINS_US) + 3) + "|")
    for timer in ("events", "graph"):
        times = times_us(SELECTION, f"--processes={PROCESSES}", f"--timer={timer}")
        print_row(f"warpgauge, `--timer {timer}`", list(times.values()))
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        readings = pool.map(read_all_us, range(PROCESSES), chunksize=1)
    for name in TIMERS_MS:
        print_row(name, [list(each) for each in zip(*(r[name] for r in readings), strict=True)])
    print(
        f"\n{torch.cuda.get_device_name()}, torch {torch.__version__}, triton {triton.__version__}."
    )


if __name__ == "__main__":
    main()
