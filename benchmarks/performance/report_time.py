"""Times `warpgauge report` on 100 workloads, against the target of 30 s.

    PYTHONPATH=scripts:tests/python python3 benchmarks/performance/report_time.py

The results drawn are synthetic; only the time to draw them is a measurement.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ported_kernels
import synthetic

TARGET_S = 30
BENCHMARKS, SIZES = 25, (2**16, 2**20, 2**24, 2**28)
SHAPE = {32: 4.7, 64: 2.4, 128: 1.2, 256: 1.0, 512: 1.03, 1024: 1.11}


def block_sweeps(seed, slowdown):
    """Every fifth benchmark has a second tuning axis, and so a heat map too."""
    for index in range(BENCHMARKS):
        others = [{"items": items} for items in (1, 2, 4)] if index % 5 == 0 else [{}]
        for n in SIZES:
            for block, ratio in SHAPE.items():
                for other in others:
                    time_us = (5 + n / 250_000) * ratio * other.get("items", 1) ** 0.05
                    time_us *= slowdown if index % 3 == 0 else 1
                    yield from synthetic.rows(
                        synthetic.noisy(time_us, seed=seed),
                        f"kernel_{index}",
                        {"n": n},
                        {"block": block} | other,
                        bytes_per_second=12e6 * n / time_us,
                        heuristic=block == 1024,
                        shipped=block == 256 and other == others[0],
                    )


def ported(seed, slowdown):
    """Layernorms in four versions and SGEMMs with listed tiles, which get the most plots."""
    kinds = [
        ported_kernels.layernorm(slowdown=slowdown, seed=seed),
        ported_kernels.sgemm(seed=seed),
    ]
    for index in range(BENCHMARKS):
        for row in kinds[index % 2]:
            if "reference_for" not in row:
                benchmark = f"{row['benchmark']}_{index}"
                name = synthetic.run_name(benchmark, row["workload"], row["tuning"])
                yield row | {"benchmark": benchmark, "name": name, "run_name": name}


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_report(suite):
    """Prints the figures, and returns the wall time in seconds."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        base = synthetic.write_result(directory / "base.json", suite(1, 1.0))
        results = synthetic.write_result(directory / "results.json", suite(2, 1.05))
        out = directory / "report"
        command = ["warpgauge", "report", results, "--baseline", base, "--out", out]
        start, cpu_before = time.perf_counter(), cpu_seconds()
        subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)
        wall_s = time.perf_counter() - start
        print(
            f"{suite.__name__}: {BENCHMARKS * len(SIZES)} workloads, "
            f"{len(list(out.glob('*.png')))} plots: {wall_s:.1f} s (target {TARGET_S} s), "
            f"{cpu_seconds() - cpu_before:.1f} s of CPU on {len(os.sched_getaffinity(0))} cores, "
            f"index.html {(out / 'index.html').stat().st_size / 1e6:.1f} MB"
        )
    return wall_s


def main():
    return int(max(map(time_report, (block_sweeps, ported))) > TARGET_S)


if __name__ == "__main__":
    sys.exit(main())
