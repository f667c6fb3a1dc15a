"""Records a pool of processes from the scorecard's binaries, and reads it back."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.files import write_json
from warpgauge.gate.binary import Binary
from warpgauge.gate.flags import BinaryFlags
from warpgauge.gate.merging import merge_documents
from warpgauge.results import Group, Run, Status, fields, load_results
from warpgauge.results.reading import read_document
from warpgauge.scorecard.scenarios import EXTRA_WORK, binary_path

# Enough for a gate of six rounds whose sides share no process.
MIN_UNCHANGED_PROCESSES = 12
MIN_SLOWED_PROCESSES = 6
_COST_REPETITIONS = 3


@dataclass
class Costs:
    """Wall seconds of one process: for everything, for next to nothing, and for each benchmark."""

    whole_s: float
    start_s: float
    benchmark_s: dict[str, float]

    def of(self, benchmarks: set[str]) -> float:
        """Charges a whole benchmark for any part of it, so a replay gets no more rounds than
        a live gate would."""
        work_s = sum(max(self.benchmark_s[each] - self.start_s, 0) for each in benchmarks)
        return min(self.start_s + work_s, self.whole_s)


@dataclass
class Pool:
    # By percent of extra work.
    groups: dict[int, Group]
    costs: Costs

    def process_ids(self, extra_percent: int) -> list[str]:
        configurations = self.groups[extra_percent].configurations.values()
        return list(dict.fromkeys(m.process_id for c in configurations for m in c.measurements))


def record_pool(
    binaries: Path, directory: Path, unchanged: int, slowed: int, flags: BinaryFlags
) -> None:
    """Spreads each binary's processes evenly over the recording, so that all see the same drift."""
    if unchanged < MIN_UNCHANGED_PROCESSES or slowed < MIN_SLOWED_PROCESSES:
        raise WarpgaugeError(
            f"the pool needs at least {MIN_UNCHANGED_PROCESSES} unchanged and "
            f"{MIN_SLOWED_PROCESSES} slowed processes"
        )
    by_extra = {extra: Binary(binary_path(binaries, extra), flags) for extra in EXTRA_WORK}
    counts = {extra: slowed if extra else unchanged for extra in EXTRA_WORK}
    order = sorted(((i + 0.5) / n, extra) for extra, n in counts.items() for i in range(n))
    documents: dict[int, list[dict[str, object]]] = {extra: [] for extra in EXTRA_WORK}
    whole_s = []
    try:
        for done, (_, extra) in enumerate(order, 1):
            started = time.monotonic()
            _, document, run = by_extra[extra].run_once(list(flags.common))
            whole_s.append(time.monotonic() - started)
            _refuse_failures(run)
            documents[extra].append(document)
            if done == 1:
                start_s, benchmark_s = _measure_costs(by_extra[0], run)
            if done % 20 == 0:
                print(f"recorded {done} of {len(order)} processes", file=sys.stderr)
    finally:
        # GPU time is dear: an interrupted recording is still a smaller pool.
        if all(documents.values()):
            for extra, kept in documents.items():
                merged = merge_documents(kept, {"processes": len(kept)})
                write_json(_result_path(directory, extra), merged, indent=None)
            write_json(directory / "costs.json", vars(Costs(median(whole_s), start_s, benchmark_s)))


def load_pool(directory: Path) -> Pool:
    groups = {extra: load_results(_result_path(directory, extra))[0] for extra in EXTRA_WORK}
    path = directory / "costs.json"
    stored = read_document(path)
    try:
        by_benchmark = fields.required(stored, "benchmark_s", dict)
        benchmarks = {each.benchmark for each in groups[0].configurations.values() if each.measured}
        costs = Costs(
            fields.number(stored, "whole_s"),
            fields.number(stored, "start_s"),
            {name: fields.number(by_benchmark, name) for name in benchmarks},
        )
        if not all(
            each > 0 for each in (costs.whole_s, costs.start_s, *costs.benchmark_s.values())
        ):
            raise fields.FormatError("a time is missing or not positive")
    except fields.FormatError as error:
        raise WarpgaugeError(f"{path}: {error}") from error
    pool = Pool(groups, costs)
    for extra in EXTRA_WORK:
        needed = MIN_SLOWED_PROCESSES if extra else MIN_UNCHANGED_PROCESSES
        if len(pool.process_ids(extra)) < needed:
            raise WarpgaugeError(f"{_result_path(directory, extra)}: fewer than {needed} processes")
    return pool


def _result_path(directory: Path, extra_percent: int) -> Path:
    return directory / f"extra_{extra_percent}.json"


def _refuse_failures(run: Run) -> None:
    for each in run.configurations.values():
        if each.status is Status.FAILED:
            raise WarpgaugeError(f"{run.path}: {each.name}: {each.message}", ExitCode.BROKEN)


def _measure_costs(binary: Binary, run: Run) -> tuple[float, dict[str, float]]:
    def seconds(names: list[str]) -> float:
        durations_s = []
        for _ in range(_COST_REPETITIONS):
            started = time.monotonic()
            for flags in binary.flags.selecting(names):
                binary.run_once(flags)
            durations_s.append(time.monotonic() - started)
        return median(durations_s)

    listed = [c for c in run.configurations.values() if c.measured and not c.heuristic_only]
    shortest = min(listed, key=lambda each: each.time_us)
    return seconds([shortest.name]), {
        benchmark: seconds([each.name for each in listed if each.benchmark == benchmark])
        for benchmark in dict.fromkeys(each.benchmark for each in listed)
    }
