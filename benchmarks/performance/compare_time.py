"""Times `warpgauge compare` on a large suite. It needs no GPU.

PYTHONPATH=scripts python3 benchmarks/performance/compare_time.py RESULT [CONFIGURATIONS]

The suite is RESULT, a file of today's binary, over and over under other names, with all its fields
and its inventory. The candidate's times are scaled by made-up noise, and one in fifty by 5% more.
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from warpgauge.scorecard.timed_command import time_command

REPETITIONS = 3
SLOWED_EVERY = 50


def write_suite(path, source, copies, slowdown):
    """Row by row: a child's peak memory starts from its parent's, which must stay small."""
    generator = random.Random(path.name)
    context = source["context"] | {"binary_hash": path.stem}
    inventory = source.get("inventory", {"configurations": []})
    traced = [renamed(each, i) for i in range(copies) for each in inventory["configurations"]]
    head = {"context": context, "inventory": inventory | {"configurations": traced}}
    numbers = {}
    with path.open("w") as stream:
        stream.write(json.dumps(head)[:-1] + ', "benchmarks": [')
        for copy in range(copies):
            for row in (renamed(each, copy) for each in source["benchmarks"]):
                stream.write(",\n" * bool(numbers))
                number = numbers.setdefault(row["run_name"], len(numbers))
                factor = generator.gauss(1, 0.002) * (1 if number % SLOWED_EVERY else slowdown)
                row |= {key: row[key] * factor for key in ("real_time", "mean_us") if key in row}
                stream.write(json.dumps(row))
        stream.write("]}\n")
    return len(numbers)


def renamed(row, copy):
    keys = "name", "run_name", "benchmark"
    return row | {key: f"copy{copy}_{row[key]}" for key in keys if key in row}


def main(result, configurations="10000"):
    source = json.loads(Path(result).read_text())
    copies = -(-int(configurations) // len({row["run_name"] for row in source["benchmarks"]}))
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as name:
        scratch = Path(name)
        sides = scratch / "baseline.json", scratch / "candidate.json"
        for path, slowdown in zip(sides, (1.0, 1.05), strict=True):
            count = write_suite(path, source, copies, slowdown)
        outputs = ["--json", str(scratch / "verdicts.json"), "--markdown", str(scratch / "pr.md")]
        runs = [time_command(["compare", *map(str, sides), *outputs]) for _ in range(REPETITIONS)]
        print(
            f"{count:,} configurations, {sides[0].stat().st_size / 1e6:.0f} MB a side: "
            f"{median(each.seconds for each in runs):.2f} s, "
            f"{median(each.cpu_seconds for each in runs):.2f} s of CPU, "
            f"{max(each.peak_bytes for each in runs) / 1e6:.0f} MB"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
