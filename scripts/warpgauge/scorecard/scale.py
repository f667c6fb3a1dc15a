"""Times `warpgauge compare` on a large generated suite. The suite's own numbers are made up."""

import json
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from warpgauge.errors import WarpgaugeError
from warpgauge.files import write_json
from warpgauge.formats.merging import with_aggregates
from warpgauge.formats.reading import read_document
from warpgauge.scorecard.timed_command import time_command

PROCESSES = 5
_BLOCKS = (32, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
_ROUNDS = 2
_REPETITIONS = 3
_SLOWED_EVERY = 50


@dataclass
class Scale:
    configurations: int
    file_bytes: int
    # Medians of the repetitions.
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure_scale(directory: Path, configurations: int) -> None:
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as name:
        scratch = Path(name)
        sides = scratch / "baseline.json", scratch / "candidate.json"
        for path, slowdown in zip(sides, (1.0, 1.05), strict=True):
            _write_suite(path, configurations, slowdown)
        outputs = ["--json", str(scratch / "verdicts.json"), "--markdown", str(scratch / "pr.md")]
        runs = [time_command(["compare", *map(str, sides), *outputs]) for _ in range(_REPETITIONS)]
        scale = Scale(
            configurations,
            sides[0].stat().st_size,
            median(each.seconds for each in runs),
            median(each.cpu_seconds for each in runs),
            max(each.peak_bytes for each in runs),
        )
    write_json(directory / "scale.json", vars(scale))


def load_scale(directory: Path) -> Scale | None:
    path = directory / "scale.json"
    if not path.exists():
        return None
    try:
        return Scale(**read_document(path))
    except TypeError as error:
        raise WarpgaugeError(f"{path}: not a record of the scale step: {error}") from error


def _write_suite(path: Path, configurations: int, slowdown: float) -> None:
    """Row by row: a child's peak memory starts from its parent's, which must stay small."""
    context = {
        "warpgauge_schema": 1,
        "timing_method": 1,
        "gpu_name": "Generated GPU",
        "gpu_uuid": "GPU-generated",
        "binary_hash": path.stem,
        "completed": True,
    }
    with path.open("w") as stream:
        stream.write(f'{{"context": {json.dumps(context)}, "benchmarks": [\n')
        for index, row in enumerate(_rows(path.stem, configurations, slowdown)):
            stream.write(",\n" * (index > 0) + json.dumps(row))
        stream.write("\n]}\n")


def _rows(side: str, configurations: int, slowdown: float) -> Iterator[dict[str, Any]]:
    generator = random.Random(side)
    process_ids = [f"{generator.getrandbits(128):032x}" for _ in range(PROCESSES)]
    for index in range(configurations):
        time_us = (20 + index % 97) * (slowdown if index % _SLOWED_EVERY == 0 else 1)
        yield from with_aggregates([_row(index, each, time_us, generator) for each in process_ids])


def _row(index: int, process_id: str, time_us: float, generator: random.Random) -> dict[str, Any]:
    """Every field that a measured row can have, with floats at full length."""

    def near(value: float) -> float:
        return value * generator.gauss(1, 0.002)

    curve, position = divmod(index, len(_BLOCKS))
    benchmark, n, block = f"kernel_{curve // 10}", 2 ** (16 + curve % 10), _BLOCKS[position]
    name = f"{benchmark}/n:{n}/block:{block}/manual_time"
    return {
        "name": name,
        "run_name": name,
        "run_type": "iteration",
        "family_index": curve // 10,
        "per_family_instance_index": index % 100,
        "threads": 1,
        "time_unit": "us",
        "process_id": process_id,
        "benchmark": benchmark,
        "workload": {"n": n},
        "tuning": {"block": block},
        "real_time": near(time_us),
        "cpu_time": near(2.5),
        "iterations": 32 * _ROUNDS,
        "gross_us": near(time_us + 4),
        "control_us": near(4),
        "spread_us": near(0.1),
        "below_resolution": False,
        "cache": "cold",
        "timing": "held",
        "rounds": [
            {
                "samples": 32,
                "net_us": near(time_us),
                "sm_clock_mhz": near(1980),
                "throttled": False,
                "contended": False,
            }
            for _ in range(_ROUNDS)
        ],
        "sm_clock_mhz": near(1980),
        "throttled_rounds": 0,
        "contended_rounds": 0,
        "verification": "passed",
        "bytes_per_second": near(2e12),
        "share_of_peak": near(0.6),
        "flops_per_second": near(2e11),
        "items_per_second": near(2e11),
        "grid": [n // block, 1, 1],
        "block": [block, 1, 1],
        "registers": 16,
        "static_shared_bytes": 0,
        "dynamic_shared_bytes": 0,
        "local_bytes": 0,
        "occupancy": 1.0,
        "occupancy_limit": "warps",
        "heuristic_block": 1024,
        "device_memory_bytes": 700_000_000,
        "counters": {},
        "warnings": [],
        **({"shipped": True} if block == 256 else {}),
    }
