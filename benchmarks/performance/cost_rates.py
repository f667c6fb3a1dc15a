"""Runs live gates on host time, memory, counts and outputs, and tells what each one found.

The programs are those of the GPU tests, build/tests/costs_bench and tests/gpu/scripts/costs.py.
A benchmark's name begins with the metric that EDIT=costly makes worse.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).parents[2]
PROGRAMS = {
    "C++": [str(Path(os.environ.get("WARPGAUGE_BUILD_DIR", ROOT / "build"), "tests/costs_bench"))],
    "Python": [sys.executable, str(ROOT / "tests/gpu/scripts/costs.py")],
}
# Cores that --busy leaves to the gate and its two programs.
_FREE_CORES = 2


def gate(language: str, edit: str, kept: Path, selection: str = ".") -> dict[str, Any]:
    """Returns the verdict file."""
    sides = (shlex.join(["env", f"EDIT={each}", *PROGRAMS[language]]) for each in ("none", edit))
    own = ["--no-counters", f"--out-dir={kept}", f"--json={kept}/verdicts.json"]
    words = ["-m", "warpgauge", "gate", *sides, *own, "--", f"--benchmark_filter={selection}"]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    if not (kept / "verdicts.json").exists():
        raise RuntimeError(done.stdout + done.stderr)
    (kept / "output.txt").write_text(done.stdout + done.stderr)
    return dict(json.loads((kept / "verdicts.json").read_bytes()))


def worsened(verdict: dict[str, Any]) -> set[str]:
    """The metrics that fail a row."""
    found = {each["metric"] for each in verdict["costs"] if each["verdict"] == "regression"}
    if verdict["verdict"] == "failed":
        found.add("outputs" if verdict["reason"] == "output_changed" else "error")
    if verdict["reason"] in ("slower", "always_slower"):
        found.add("time")
    return found


def is_right(verdict: dict[str, Any]) -> bool:
    """After the costly edit. A reordered sum may take another time, and only its output counts."""
    expected = verdict["name"].partition(".")[0]
    if expected == "same":
        return not worsened(verdict) & {"outputs", "error", "leak"}
    return expected in worsened(verdict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=PROGRAMS)
    parser.add_argument("edit", choices=("harmless", "costly"))
    parser.add_argument("directory", type=Path, help="keeps every gate's files")
    parser.add_argument("--gates", type=int, default=12)
    parser.add_argument("--filter", default=".")
    parser.add_argument("--busy", action="store_true", help="load the host's other cores")
    arguments = parser.parse_args()
    right: Counter[str] = Counter()
    seconds, failed, undecided = [], 0, 0
    with ExitStack() as loads:
        for _ in range((len(os.sched_getaffinity(0)) - _FREE_CORES) * arguments.busy):
            load = subprocess.Popen([sys.executable, "-c", "while True: hash(tuple(range(99999)))"])
            loads.enter_context(load)
            loads.callback(load.kill)
        for number in range(arguments.gates):
            start = time.perf_counter()
            kept = arguments.directory / str(number)
            found = gate(arguments.language, arguments.edit, kept, arguments.filter)
            seconds.append(time.perf_counter() - start)
            print(f"{seconds[-1]:.1f} s: {found['summary']}", flush=True)
            failed += found["exit_code"] != 0
            undecided += any(each["verdict"] == "inconclusive" for each in found["verdicts"])
            right.update({each["name"]: int(is_right(each)) for each in found["verdicts"]})
    print(f"{failed} of {arguments.gates} gates failed, and {undecided} left a row inconclusive.")
    print(f"The median gate took {median(seconds):.1f} s.")
    if arguments.edit == "costly":
        print("\n".join(f"right in {count}: {name}" for name, count in sorted(right.items())))


if __name__ == "__main__":
    main()
