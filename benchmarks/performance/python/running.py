"""Runs suite.py."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

SUITE = Path(__file__).with_name("suite.py")


def times_us(*flags: str) -> dict[str, list[float]]:
    """Each process's time, by run name."""
    with tempfile.TemporaryDirectory() as directory:
        out = Path(directory, "out.json")
        command = [sys.executable, str(SUITE), f"--benchmark_out={out}", "--no-kernels", *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stdout + done.stderr)
        rows = json.loads(out.read_bytes())["benchmarks"]
    times = defaultdict(list)
    for row in rows:
        if row["run_type"] == "iteration":
            times[row["run_name"]].append(row["real_time"])
    return times
