"""Runs live gates on Python benchmarks, after harmless edits and after a 2% slowdown."""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from running import SUITE, times_us

EIGHTEEN = "--benchmark_filter=^(add|softmax)/"
TEN_US = "--benchmark_filter=^ten_us/"
SLOWDOWN = 0.02
TRIAL_BLOCKS = 260


@dataclass(frozen=True)
class Gate:
    exit_code: int
    seconds: float
    verdicts: list[dict[str, Any]]


def gate(edit: str, selection: str) -> Gate:
    suite = shlex.join([sys.executable, str(SUITE)])
    with tempfile.TemporaryDirectory() as directory:
        verdicts = Path(directory, "verdicts.json")
        own = [f"--out-dir={directory}", f"--json={verdicts}", "--no-counters"]
        command = [sys.executable, "-m", "warpgauge", "gate", suite, f"{suite} {edit}", *own]
        start = time.perf_counter()
        done = subprocess.run([*command, "--", selection], capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in (0, 1):
            raise SystemExit(done.stdout + done.stderr)
        print(f"{edit}: exit code {done.returncode} after {seconds:.1f} s", file=sys.stderr)
        return Gate(done.returncode, seconds, json.loads(verdicts.read_bytes())["verdicts"])


def harmless(count: int) -> None:
    edits = [
        "--unrelated-kernel" if each % 3 == 2 else f"--extra-tensor-kib={5 * 3 ** (each % 10)}"
        for each in range(count)
    ]
    gates = [gate(edit, EIGHTEEN) for edit in edits]
    seconds = [each.seconds for each in gates]
    print(
        f"Harmless edits failed {sum(each.exit_code for each in gates)} of {count} gates over "
        f"{len(gates[0].verdicts)} configurations, which took a median of "
        f"{statistics.median(seconds):.1f} s and at most {max(seconds):.1f} s.",
        flush=True,
    )


def slowed(count: int) -> None:
    def mean_us(blocks: int) -> float:
        (times,) = times_us(TEN_US, "--timer=graph", f"--more-blocks={blocks}").values()
        return statistics.mean(times)

    before = mean_us(0)
    blocks = round(TRIAL_BLOCKS * SLOWDOWN / (mean_us(TRIAL_BLOCKS) / before - 1))
    gates = [gate(f"--more-blocks={blocks}", TEN_US) for _ in range(count)]
    change = statistics.mean(each.verdicts[0]["change"] for each in gates)
    print(
        f"A {before:.1f} µs add with {blocks} more blocks, which the gates read as {change:+.2%}, "
        f"was flagged by {sum(each.exit_code for each in gates)} of {count}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--harmless", type=int, default=12, metavar="GATES")
    parser.add_argument("--slowed", type=int, default=12, metavar="GATES")
    arguments = parser.parse_args()
    if arguments.harmless:
        harmless(arguments.harmless)
    if arguments.slowed:
        slowed(arguments.slowed)


if __name__ == "__main__":
    main()
