"""Puts stored result files in order, as one series of times per GPU and configuration."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from warpgauge.errors import WarpgaugeError
from warpgauge.formats.folders import iterate_runs
from warpgauge.history.sources import Source, forget_throwaway_hosts, number_runs
from warpgauge.judge.costs import judged_costs
from warpgauge.model.axes import Axes
from warpgauge.model.configuration import Configuration, Workload
from warpgauge.model.metric import HOST_CONTROL, HOST_TIME, Metric
from warpgauge.model.origin import EVENT_RESOLUTION_US
from warpgauge.model.run import UNKNOWN_DEVICE, Run


class Method(NamedTuple):
    """How a time was measured. Times of different methods are drawn together and judged apart."""

    version: str  # `context.timing_method`; "none" for another tool
    timer: str
    load: str  # "burst", or "sustained" with `--sustained`

    def differences(self, earlier: "Method") -> dict[str, tuple[str, str]]:
        pairs = zip(("timing method", "timer", "load"), earlier, self, strict=True)
        return {what: (old, new) for what, old, new in pairs if old != new}


class Amounts(NamedTuple):
    """A run's exact costs, which most samples share."""

    # Of each metric that the gate would judge: the least and the most that a process took.
    ranges: tuple[tuple[Metric, tuple[float, float]], ...]
    includes_setup: bool


@dataclass(frozen=True, slots=True)
class Sample:
    source: Source
    time_us: float
    error: float  # the mean's relative standard error; 0 for a single process
    below_resolution: bool
    method: Method
    host_us: float | None
    host_control_us: float | None
    amounts: Amounts

    @property
    def resolved_us(self) -> float:
        """Below the timer's resolution a ratio means nothing, so all such times count as equal."""
        return EVENT_RESOLUTION_US if self.below_resolution else self.time_us


@dataclass(eq=False)
class Series:
    """One configuration on one GPU model. Unlike cache modes never mix."""

    name: str
    workload: str
    tuning: Axes
    cache: str | None
    samples: list[Sample] = field(default_factory=list)


@dataclass
class Timeline:
    gpu_name: str | None
    sources: list[Source] = field(default_factory=list)
    series: dict[object, Series] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.gpu_name or UNKNOWN_DEVICE

    @property
    def runs(self) -> list[Source]:
        """The first file of each run."""
        return list({each.position: each for each in reversed(self.sources)}.values())[::-1]


class _Key(NamedTuple):
    name: str
    cache: str | None
    program: str | None


def load_timelines(directory: Path, notes: list[str] | None = None) -> list[Timeline]:
    """Reads one file at a time and keeps only its times, so that years of runs fit in memory.

    `notes` gets a sentence for each kind of file that was skipped.
    """
    if not directory.is_dir():
        raise WarpgaugeError(f"{directory}: not a directory")
    notes = [] if notes is None else notes
    timelines: dict[str | None, Timeline] = {}
    by_program: dict[str | None, dict[_Key, Series]] = defaultdict(dict)
    seen: set[int] = set()
    for run in iterate_runs(directory, notes):
        source = Source.of(run)
        # A command's kernels move with their neighbours, and would show steps that are not theirs.
        measured = [
            c for c in run.configurations.values() if c.measured and not c.is_kernel_of_command
        ]
        content = hash((run.gpu_name, source.date, *((e.name, *e.times_us) for e in measured)))
        if content in seen or not measured:
            continue  # A copy adds no evidence.
        seen.add(content)
        timelines.setdefault(run.gpu_name, Timeline(run.gpu_name)).sources.append(source)
        _add_samples(by_program[run.gpu_name], run, source, measured)
    if not timelines:
        problem = f"{directory}: holds no result files (*.json) with a measurement"
        raise WarpgaugeError(". ".join([problem, *notes]))
    for gpu_name, timeline in timelines.items():
        number_runs(timeline.sources)
        timeline.series = _join_programs(by_program[gpu_name])
        histories = (
            [each.source for each in series.samples] for series in timeline.series.values()
        )
        forget_throwaway_hosts(histories, timeline.sources)
    return list(timelines.values())


def _add_samples(
    series: dict[_Key, Series], run: Run, source: Source, measured: list[Configuration]
) -> None:
    program, version = run.program, str(run.context.get("timing_method", "none"))
    load = "sustained" if run.sustained_seconds else "burst"
    methods: dict[str, Method] = {}  # Shared between the samples, to save memory.
    shared: dict[Amounts, Amounts] = {}
    for each in measured:
        key = _Key(each.name, each.method.cache, program)
        if key not in series:
            workload = Workload(each.benchmark, each.workload).name
            series[key] = Series(each.name, workload, each.tuning, key.cache)
        estimate = each.estimate
        unresolved = each.below_resolution and estimate.value < EVENT_RESOLUTION_US
        error = 0.0 if unresolved else estimate.error / estimate.value
        method = methods.setdefault(each.method.timer, Method(version, each.method.timer, load))
        host_us, control_us, amounts = _costs_of(each)
        costs = host_us, control_us, shared.setdefault(amounts, amounts)
        series[key].samples.append(
            Sample(source, estimate.value, error, unresolved, method, *costs)
        )


def _costs_of(configuration: Configuration) -> tuple[float | None, float | None, Amounts]:
    """The host's time, that of its empty launch, and the exact costs."""
    judged = {e: configuration.values_of(e) for e in judged_costs(configuration.launches_vary)}
    host_us, control_us = (
        median(times) if times else None
        for times in (judged.pop(HOST_TIME, None), configuration.values_of(HOST_CONTROL))
    )
    ranges = tuple((metric, (min(found), max(found))) for metric, found in judged.items() if found)
    return host_us, control_us, Amounts(ranges, configuration.includes_setup)


def _join_programs(by_program: dict[_Key, Series]) -> dict[object, Series]:
    """Programs that follow each other are one that was renamed, and its series go on.

    Programs that have a benchmark of one name during the same period each keep their own series.
    """
    namesakes: dict[_Key, list[tuple[_Key, Series]]] = defaultdict(list)
    for key, series in by_program.items():
        series.samples.sort(key=lambda sample: sample.source.position)
        namesakes[key._replace(program=None)].append((key, series))
    joined: dict[object, Series] = {}
    for shared_key, members in namesakes.items():
        parts = sorted((each for _, each in members), key=lambda s: s.samples[0].source.position)
        if all(
            earlier.samples[-1].source.position < later.samples[0].source.position
            for earlier, later in pairwise(parts)
        ):
            samples = [sample for part in parts for sample in part.samples]
            joined[shared_key] = replace(parts[0], samples=samples)
        else:
            for key, series in members:
                prefix = f"{key.program}/" if key.program else ""
                series.name, series.workload = prefix + series.name, prefix + series.workload
                joined[key] = series
    return joined
