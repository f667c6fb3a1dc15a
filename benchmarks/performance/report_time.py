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

import synthetic

TARGET_S = 30
BENCHMARKS, SIZES = 25, (2**16, 2**20, 2**24, 2**28)
SHAPE = {32: 4.7, 64: 2.4, 128: 1.2, 256: 1.0, 512: 1.03, 1024: 1.11}


def suite(seed, slowdown):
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


def main():
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        base = synthetic.write_result(directory / "base.json", suite(1, 1.0))
        results = synthetic.write_result(directory / "results.json", suite(2, 1.05))
        out = directory / "report"
        command = ["warpgauge", "report", results, "--baseline", base, "--out", out]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", *command], check=True)
        wall_s = time.perf_counter() - start
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"{BENCHMARKS * len(SIZES)} workloads, {len(list(out.glob('*.png')))} plots: "
            f"{wall_s:.1f} s (target {TARGET_S} s), {usage.ru_utime + usage.ru_stime:.1f} s of CPU "
            f"on {len(os.sched_getaffinity(0))} cores, "
            f"index.html {(out / 'index.html').stat().st_size / 1e6:.1f} MB"
        )
    return int(wall_s > TARGET_S)


if __name__ == "__main__":
    sys.exit(main())
