"""Records a pool of processes from the scorecard's programs."""

import math
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from warpgauge.drivers.card import driver_kept_open
from warpgauge.drivers.command import Command
from warpgauge.drivers.flags import BinaryFlags
from warpgauge.drivers.harness import Harness
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.files import write_json
from warpgauge.formats.merging import merge_documents
from warpgauge.model.configuration import Status
from warpgauge.model.run import Run
from warpgauge.scorecard import scenarios
from warpgauge.scorecard.pool import MIN_PROCESSES, Costs

_COST_REPETITIONS = 2


@driver_kept_open()
def record_pool(
    binaries: Path, directory: Path, unchanged: int, slowed: int, flags: BinaryFlags
) -> None:
    """Spreads each program's processes evenly over the recording, so that all see the same drift.

    The builds of unchanged code share `unchanged` processes, and each other one gets `slowed`.
    """
    if slowed < MIN_PROCESSES:
        raise WarpgaugeError(f"the pool needs at least {MIN_PROCESSES} slowed processes")
    base, *slower = map(scenarios.extra_program, scenarios.EXTRA_WORK)
    harmless = [base, *scenarios.HARMLESS_EDITS]
    counts = dict.fromkeys(harmless, max(math.ceil(unchanged / len(harmless)), MIN_PROCESSES))
    counts |= dict.fromkeys([*slower, scenarios.FAULTY], slowed)
    programs = {
        name: Harness(Command.of_file(binaries / name), replace(flags, filter=(_filter_of(name),)))
        for name in counts
    }
    order = sorted(((i + 0.5) / n, name) for name, n in counts.items() for i in range(n))
    documents: dict[str, list[dict[str, Any]]] = defaultdict(list)
    whole_s, costs = [], None
    try:
        for program in programs.values():
            program.prepare()
            program.timers = programs[base].timers
        for done, (_, name) in enumerate(order, 1):
            started = time.monotonic()
            ((_, document, run, _),) = programs[name].measure(None)
            whole_s.append(time.monotonic() - started)
            _refuse_failures(run)
            documents[name].append(document)
            if name == base and costs is None:
                costs = _measure_costs(programs[base], run)
            if done % 20 == 0:
                print(f"recorded {done} of {len(order)} processes", file=sys.stderr)
    finally:
        for program in programs.values():
            program.program.close()
        # GPU time is dear: an interrupted recording is still a smaller pool.
        if costs and documents.keys() == counts.keys():
            for name, kept in documents.items():
                merged = merge_documents(kept, {"processes": len(kept)})
                write_json(directory / f"{name}.json", merged, indent=None)
            write_json(directory / "costs.json", vars(Costs(median(whole_s), *costs)))


def _filter_of(program: str) -> str:
    if program == scenarios.FAULTY:
        return scenarios.filter_for((scenarios.STALLING_BENCHMARK,))
    return scenarios.filter_for(sum(scenarios.SUITES.values(), ()))


def _refuse_failures(run: Run) -> None:
    for each in run.configurations.values():
        if each.status is Status.FAILED:
            raise WarpgaugeError(f"{run.path}: {each.name}: {each.message}", ExitCode.BROKEN)


def _measure_costs(program: Harness, run: Run) -> tuple[float, dict[str, float]]:
    def seconds(names: set[str]) -> float:
        durations_s = []
        for _ in range(_COST_REPETITIONS):
            started = time.monotonic()
            program.measure(names)
            durations_s.append(time.monotonic() - started)
        return median(durations_s)

    listed = [c for c in run.configurations.values() if c.measured and not c.heuristic_only]
    benchmark_s = {
        benchmark: seconds({each.name for each in listed if each.benchmark == benchmark})
        for benchmark in dict.fromkeys(each.benchmark for each in listed)
    }
    return min(benchmark_s.values()), benchmark_s
