"""Runs live gates on host time, memory, counts and outputs, and tells what each one found.

The programs are those of the GPU tests, build/tests/costs_bench and tests/gpu/scripts/costs.py.
A benchmark's name begins with the metric that EDIT=costly makes worse.
With --gates 0 it needs no GPU, and draws gates from the rounds that the directory has kept.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from kept_rounds import Replayed, load_sides, whole_rounds
from warpgauge.gate.rounds import Policy, run_rounds
from warpgauge.judge.findings import Options
from warpgauge.show.verdict_file import verdict_document

ROOT = Path(__file__).parents[2]
PROGRAMS = {
    "C++": [str(Path(os.environ.get("WARPGAUGE_BUILD_DIR", ROOT / "build"), "tests/costs_bench"))],
    "Python": [sys.executable, str(ROOT / "tests/gpu/scripts/costs.py")],
}
# Cores that --busy leaves to the gate and its two programs.
_FREE_CORES = 2


def gate(language: str, edit: str, kept: Path, selection: str, *flags: str) -> dict[str, Any]:
    """Returns the verdict file."""
    sides = (shlex.join(["env", f"EDIT={each}", *PROGRAMS[language]]) for each in ("none", edit))
    own = [*flags, "--no-counters", f"--out-dir={kept}", f"--json={kept}/verdicts.json"]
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


def live(arguments: argparse.Namespace) -> Iterator[dict[str, Any]]:
    with ExitStack() as loads:
        for _ in range((len(os.sched_getaffinity(0)) - _FREE_CORES) * arguments.busy):
            load = subprocess.Popen([sys.executable, "-c", "while True: hash(tuple(range(99999)))"])
            loads.enter_context(load)
            loads.callback(load.kill)
        for number in range(arguments.gates):
            start = time.perf_counter()
            kept = arguments.directory / str(number)
            found = gate(arguments.language, arguments.edit, kept, arguments.filter)
            print(f"{time.perf_counter() - start:.1f} s: {found['summary']}", flush=True)
            yield found


def resampled(arguments: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """A gate takes whole rounds, none twice, and begins with two that have counts."""
    folders = sorted(each.parent for each in arguments.directory.glob("*/verdicts.json"))
    gates = list(map(load_sides, folders))
    kept = list(map(whole_rounds, gates))
    counted, others = [r for g in kept for r in g[:2]], [r for g in kept for r in g[2:]]
    print(f"{len(counted) + len(others)} rounds of {len(gates)} gates")
    draw = random.Random(arguments.seed)
    for _ in range(arguments.trials):
        draw.shuffle(counted)
        rest = counted[2:] + others
        rounds = counted[:2] + draw.sample(rest, len(rest))
        sides = (Replayed(g, [each[i] for each in rounds]) for i, g in enumerate(gates[0]))
        outcome = run_rounds(*sides, Options(), Policy(most_rounds=len(rounds)), lambda: 0)
        yield json.loads(msgspec.json.encode(verdict_document(outcome.comparison)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=PROGRAMS)
    parser.add_argument("edit", choices=("harmless", "costly"))
    parser.add_argument("directory", type=Path, help="keeps every gate's files")
    parser.add_argument("--gates", type=int, default=12)
    parser.add_argument("--filter", default=".")
    parser.add_argument("--busy", action="store_true", help="load the host's other cores")
    parser.add_argument("--trials", type=int, default=500, help="resampled gates")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    gates = list((live if arguments.gates else resampled)(arguments))
    failed = sum(each["exit_code"] != 0 for each in gates)
    undecided = sum(any(v["verdict"] == "inconclusive" for v in e["verdicts"]) for e in gates)
    print(f"{failed} of {len(gates)} gates failed, and {undecided} left a row inconclusive.")
    if arguments.edit == "costly":
        right: Counter[str] = Counter()
        for found in gates:
            right.update({each["name"]: int(is_right(each)) for each in found["verdicts"]})
        print("\n".join(f"right in {count}: {name}" for name, count in sorted(right.items())))


if __name__ == "__main__":
    main()
