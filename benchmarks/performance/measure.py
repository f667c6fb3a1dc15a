"""Measures the harness's accuracy and speed on this GPU, and prints Markdown tables.

Run it after scripts/test has built everything. It takes about a minute.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REFERENCE_SWEEP = "--benchmark_filter=^(vector_add|reduce_sum|saxpy)/"
SPINS_US = (2, 5, 20, 100)
REPEATS = 3


@dataclass
class Run:
    seconds: float
    document: dict[str, Any]

    def rows(self, kind: str) -> list[dict[str, Any]]:
        """The processes' rows for "iteration", else those of that aggregate."""
        rows = self.document["benchmarks"]
        return [row for row in rows if row.get("aggregate_name", row["run_type"]) == kind]


def run(program: Path, *flags: str) -> Run:
    with tempfile.TemporaryDirectory() as directory:
        out = Path(directory, "out.json")
        start = time.perf_counter()
        done = subprocess.run(
            [str(program), f"--benchmark_out={out}", *flags],
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise SystemExit(f"{program} exited with {done.returncode}:\n{done.stderr}")
        return Run(seconds, json.loads(out.read_bytes()))


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    for cells in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


def accuracy(build: Path) -> None:
    lengths = "--axis=us=" + ",".join(map(str, SPINS_US))
    readings = {
        f"warpgauge, {cache} cache": run(
            build / "warpgauge_spin", lengths, f"--cache={cache}"
        ).rows("mean")
        for cache in ("cold", "hot")
    }
    plain = run(build / "plain_loop", "--benchmark_filter=spin", "--benchmark_time_unit=us")
    readings["plain event loop"] = plain.rows("iteration")
    print_table(
        ["a kernel that spins for", *(f"{length} µs" for length in SPINS_US)],
        [[name, *(f"{row['real_time']:.2f}" for row in rows)] for name, rows in readings.items()],
    )


def speed(build: Path) -> None:
    def median_seconds(*flags: str) -> float:
        bench = build / "warpgauge_bench"
        return statistics.median(
            run(bench, REFERENCE_SWEEP, *flags).seconds for _ in range(REPEATS)
        )

    seconds = {
        "warpgauge, verified": median_seconds(),
        "the same, `--no-kernels`": median_seconds("--no-kernels"),
        "the same, `--processes 1`": median_seconds("--processes=1"),
        "plain event loop": run(build / "plain_loop", "--benchmark_filter=sweep").seconds,
    }
    print_table(["reference sweep", "seconds"], [[name, f"{s:.2f}"] for name, s in seconds.items()])


def scaling(build: Path) -> None:
    rows = []
    for step in (60, 6):
        blocks = "--axis=block=" + ",".join(map(str, range(256, 616, step)))
        flags = ("--benchmark_filter=^(vector_add|saxpy)/", blocks, "--no-heuristic")
        result = run(build / "warpgauge_bench", *flags)
        memory = max(row["device_memory_bytes"] for row in result.rows("iteration"))
        rows.append(
            [str(len(result.rows("mean"))), f"{result.seconds:.2f}", f"{memory / 2**20:.0f}"]
        )
    print_table(["configurations", "seconds", "GPU memory in use (MiB)"], rows)


def suite(build: Path, flags: list[str]) -> None:
    result = run(build / "warpgauge_bench", *flags)
    means = result.rows("mean")
    rows = []
    for library in means:
        for name in library.get("reference_for", []):
            best = min(
                (row for row in means if row["benchmark"] == name), key=lambda row: row["real_time"]
            )
            tuning = " ".join(f"{axis}={value}" for axis, value in best["tuning"].items())
            rates = [f"{row['bytes_per_second'] / 1e9:,.0f}" for row in (best, library)]
            ratio = library["real_time"] / best["real_time"]
            rows.append(
                [
                    f"`{name}` {tuning}",
                    rates[0],
                    f"`{library['benchmark']}`",
                    rates[1],
                    f"{ratio:.3f}",
                ]
            )
    print_table(["best configuration", "GB/s", "library", "GB/s", "ratio"], rows)
    context = result.document["context"]
    print(f"The whole suite, {len(means)} configurations: {result.seconds:.1f} s.")
    print(f"{context['gpu_name']}, driver {context['driver_version']}, {context['compiler']}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--out-dir", help="keep the whole suite's results here")
    arguments = parser.parse_args()
    accuracy(arguments.build)
    speed(arguments.build)
    scaling(arguments.build)
    suite(arguments.build, [f"--out-dir={arguments.out_dir}"] if arguments.out_dir else [])


if __name__ == "__main__":
    main()
