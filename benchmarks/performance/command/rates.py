"""Measures the gate of a plain command on training_step.py.

`live DIR` runs gates and keeps their results. `resample DIR` needs no GPU, and draws many gates
from the rounds of the harmless ones. `cost` times the step with and without tracing.
"""

import argparse
import json
import os
import random
import runpy
import shlex
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Set
from pathlib import Path
from unittest.mock import patch

from warpgauge import cli
from warpgauge.drivers.driver import Output
from warpgauge.drivers.injected import Injected
from warpgauge.drivers.tracer import require_library
from warpgauge.formats.converting import Row
from warpgauge.formats.own import read_ours
from warpgauge.gate.rounds import Policy, run_rounds
from warpgauge.judge.findings import Options
from warpgauge.model.run import Group
from warpgauge.show.summary import headline

STEP = Path(__file__).with_name("training_step.py")


def live(arguments: argparse.Namespace) -> None:
    """It keeps every run's rows, of which a gate keeps only those that are unsettled."""
    measure, runs = Injected.measure, dict[str, list[list[Row]]]()

    def measure_and_keep(driver: Injected, names: Set[str] | None) -> list[Output]:
        (output,) = measure(driver, names)
        runs.setdefault(driver.command.words[-1], []).append(output.document["benchmarks"])
        return [output]

    for edit in arguments.edits:
        runs.clear()
        folder = Path(tempfile.mkdtemp(prefix=f"{edit}-", dir=arguments.folder))
        sides = [shlex.join([sys.executable, str(STEP), each]) for each in ("base", edit)]
        started = time.perf_counter()
        with patch.object(Injected, "measure", measure_and_keep):
            code = cli.main(["gate", *sides, f"--out-dir={folder}"])
        print(f"{edit}: exit code {code} after {time.perf_counter() - started:.1f} s", flush=True)
        rounds = list(zip(runs["base"], runs[edit], strict=False))
        (folder / "rounds.json").write_text(json.dumps(rounds))


class Replayed:
    """One side of a gate, whose rounds were drawn beforehand."""

    def __init__(self, rounds: list[list[Row]], field: str = "", factor: float = 1) -> None:
        self._rounds, self._field, self._factor = rounds, field, factor
        self._rows: list[Row] = []

    def measure(self, names: Set[str] | None, round_number: int) -> None:
        own = {"process_id": round_number, "gate_round": round_number}
        self._rows += [
            row | own | {key: row[key] * self._factor for key in {self._field} & row.keys()}
            for row in self._rounds[round_number - 1]
            if names is None or row["name"] in names
        ]

    def results(self) -> Group:
        context = {"warpgauge_schema": 1, "gpu_name": "GPU", "gpu_uuid": "card"}
        context["gate_schedule"] = {"gate_id": "resampled"}
        return Group.of(read_ours({"context": context, "benchmarks": self._rows}, Path()))


def resample(arguments: argparse.Namespace) -> None:
    files = sorted(arguments.folder.glob("harmless-*/rounds.json"))
    pool = [each for file in files for each in json.loads(file.read_bytes())]
    policy, draw = Policy(seconds=0), random.Random(arguments.seed)
    for field, slowdown in (("real_time", 0), ("real_time", 0.015), ("span_us", 0.15)):
        outcomes, rounds = Counter[str](), []
        for _ in range(arguments.gates):
            before, after = map(list, zip(*draw.choices(pool, k=policy.rounds), strict=True))
            sides = Replayed(before), Replayed(after, field, 1 + slowdown)
            outcome = run_rounds(*sides, Options(), policy, time.monotonic)
            outcomes[headline(outcome.comparison).partition(":")[0]] += 1
            rounds.append(outcome.rounds)
        print(
            f"{len(pool)} harmless rounds, with {slowdown:+.1%} in {field}: {dict(outcomes)}, "
            f"in {statistics.mean(rounds):.1f} rounds on average"
        )


def cost(arguments: argparse.Namespace) -> None:
    """Children of one process, so that PyTorch is imported once."""
    import torch._dynamo  # noqa: F401

    train = runpy.run_path(str(STEP))["train"]
    for number in range(2 * arguments.pairs):
        is_traced = number % 4 in (1, 2)
        with tempfile.TemporaryDirectory() as folder:
            if os.fork() == 0:
                if is_traced:
                    os.environ["CUDA_INJECTION64_PATH"] = str(require_library())
                    os.environ["WARPGAUGE_TRACE_DIR"] = folder
                print("traced:" if is_traced else "plain: ", end=" ")
                train("base")
                sys.stdout.flush()
                os._exit(0)
            os.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    parsers = {each: commands.add_parser(each.__name__) for each in (live, resample, cost)}
    for function, own in parsers.items():
        own.set_defaults(run=function)
    parsers[live].add_argument("folder", type=Path)
    parsers[live].add_argument("edits", nargs="+", choices=["harmless", "slower"])
    parsers[resample].add_argument("folder", type=Path)
    parsers[resample].add_argument("--gates", type=int, default=500)
    parsers[resample].add_argument("--seed", type=int, default=1)
    parsers[cost].add_argument("--pairs", type=int, default=5)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
