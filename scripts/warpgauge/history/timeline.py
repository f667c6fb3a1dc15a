"""Puts stored result files in order, as one series of times per GPU and configuration."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path

from warpgauge.errors import WarpgaugeError
from warpgauge.report.points import Estimate
from warpgauge.results import Axes, Configuration, Run, Workload, read_runs
from warpgauge.results.model import EVENT_RESOLUTION_US

# What may explain a step other than the code -> its field in `context`.
ENVIRONMENT = {"card": "gpu_uuid", "driver": "driver_version", "toolkit": "toolkit_version"}


@dataclass(eq=False)
class Source:
    """One stored file. The shards of one run share a `position` on their GPU's timeline."""

    path: Path
    date: datetime
    commit: str | None
    environment: dict[str, str]
    shard_index: int
    shard_plan: tuple[object, ...]
    position: int = 0

    @property
    def label(self) -> str:
        """The commit, abbreviated, or else the file."""
        if not self.commit:
            return self.path.name
        revision = self.commit.removesuffix("-dirty")
        return (revision[:8] if len(revision) >= 40 else revision) + self.commit[len(revision) :]

    def differences(self, earlier: "Source") -> dict[str, tuple[str, str]]:
        return {
            what: (earlier.environment[what], now)
            for what, now in self.environment.items()
            if earlier.environment.get(what, now) != now
        }


@dataclass(frozen=True, slots=True)
class Sample:
    source: Source
    time_us: float
    error: float  # the mean's relative standard error; 0 for a single process
    below_resolution: bool

    @property
    def resolved_us(self) -> float:
        """Below the timer's resolution a ratio means nothing, so all such times count as equal."""
        return EVENT_RESOLUTION_US if self.below_resolution else self.time_us


@dataclass(eq=False)
class Series:
    """One configuration measured in one way: unlike cache modes and methods never mix."""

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
        return self.gpu_name or "unnamed GPU"

    @property
    def runs(self) -> list[Source]:
        """The first file of each run."""
        return list({each.position: each for each in reversed(self.sources)}.values())[::-1]


def load_timelines(directory: Path) -> list[Timeline]:
    """Reads one file at a time and keeps only its times, so that years of runs fit in memory."""
    timelines: dict[str | None, Timeline] = {}
    seen: set[int] = set()
    for run in _stored_runs(directory):
        source = _source(run)
        measured = [each for each in run.configurations.values() if each.measured]
        content = hash((run.gpu_name, source.date, *((e.name, *e.times_us) for e in measured)))
        if content in seen or not measured:
            continue  # A copy adds no evidence.
        seen.add(content)
        timeline = timelines.setdefault(run.gpu_name, Timeline(run.gpu_name))
        timeline.sources.append(source)
        for configuration in measured:
            _add_sample(timeline, run, source, configuration)
    if not timelines:
        raise WarpgaugeError(f"{directory}: holds no result files (*.json) with a measurement")
    for timeline in timelines.values():
        _number_runs(timeline.sources)
        for series in timeline.series.values():
            series.samples.sort(key=lambda sample: sample.source.position)
    return list(timelines.values())


def _stored_runs(directory: Path) -> Iterator[Run]:
    if not directory.is_dir():
        raise WarpgaugeError(f"{directory}: not a directory")
    for path in sorted(directory.rglob("*.json")):
        hidden = any(part.startswith(".") for part in path.relative_to(directory).parts)
        if not hidden and not path.is_dir():
            yield from read_runs(path)


def _source(run: Run) -> Source:
    context = run.context
    try:
        # Python 3.10 does not read `Z`, and early Google Benchmark wrote 2017/03/15-18:40:25.
        text = str(context.get("date")).replace("Z", "+00:00").replace("/", "-")
        date = datetime.fromisoformat(text)
    except ValueError:
        raise WarpgaugeError(
            f"{run.path}: history needs an ISO 8601 context.date, "
            f"and this file's is {context.get('date', 'missing')!s:.40}"
        ) from None
    commit = str(context.get("git_commit") or "unknown")
    shard = (context.get("shard") if run.native else None) or {}
    return Source(
        run.path,
        date.replace(tzinfo=date.tzinfo or timezone.utc),
        None if commit == "unknown" else commit,
        {what: str(context[key]) for what, key in ENVIRONMENT.items() if context.get(key)},
        shard.get("index", 1),
        (commit, str(shard.get("plan")), shard.get("count", 1)),
    )


def _add_sample(timeline: Timeline, run: Run, source: Source, each: Configuration) -> None:
    first = each.measurements[0]
    key = (each.name, first.cache, first.timing, str(run.context.get("timing_method")))
    if key not in timeline.series:
        workload = Workload(each.benchmark, each.workload).name
        timeline.series[key] = Series(each.name, workload, each.tuning, first.cache)
    estimate = Estimate.of(each)
    unresolved = each.below_resolution and estimate.time_us < EVENT_RESOLUTION_US
    error = 0.0 if unresolved else estimate.error_us / estimate.time_us
    sample = Sample(source, estimate.time_us, error, unresolved)
    timeline.series[key].samples.append(sample)


def _number_runs(sources: list[Source]) -> None:
    """A shard joins the latest run of its commit and plan, unless that run has it already."""
    sources.sort(key=lambda source: source.date)
    latest: dict[object, list[Source]] = defaultdict(list)
    runs = 0
    for source in sources:
        shards = latest[source.shard_plan]
        if shards and all(each.shard_index != source.shard_index for each in shards):
            source.position = shards[0].position
        else:
            shards.clear()
            source.position, runs = runs, runs + 1
        shards.append(source)
    sources.sort(key=lambda source: source.position)
