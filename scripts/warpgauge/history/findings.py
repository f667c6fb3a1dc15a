"""Ties the changes found in each series to the runs, commits and machines behind them."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from warpgauge.history.changes import find_changes
from warpgauge.history.timeline import Series, Source, Timeline


@dataclass(frozen=True)
class Finding:
    """A change between two runs: neighbours for a step, the first and the last for a drift."""

    series: Series
    before: Source
    after: Source
    change: float

    @property
    def environment(self) -> list[str]:
        return describe_differences(self.before, self.after)


@dataclass
class Trend:
    timeline: Timeline
    steps: list[Finding]  # newest first
    drifts: list[Finding]  # largest first

    @property
    def environment_changes(self) -> list[tuple[Source, list[str]]]:
        """Each shard is held against itself: its neighbours may always run on other cards."""
        by_shard = sorted(self.timeline.sources, key=lambda source: source.shard_index)
        found = [
            (after, differences)
            for before, after in pairwise(by_shard)
            if before.shard_index == after.shard_index
            and (differences := describe_differences(before, after))
        ]
        return sorted(found, key=lambda each: -each[0].position)


def describe_differences(before: Source, after: Source) -> list[str]:
    return [f"{what} {old} → {new}" for what, (old, new) in after.differences(before).items()]


def analyse(timeline: Timeline) -> Trend:
    trend = Trend(timeline, [], [])
    for series in timeline.series.values():
        sources = [sample.source for sample in series.samples]
        changes = find_changes(
            [sample.resolved_us for sample in series.samples],
            [source.environment.get("card") for source in sources],
            noise=median(sample.error for sample in series.samples),
        )
        trend.steps += [
            Finding(series, sources[step.index - 1], sources[step.index], step.change)
            for step in changes.steps
        ]
        if changes.drift is not None:
            trend.drifts.append(Finding(series, sources[0], sources[-1], changes.drift))
    trend.steps.sort(key=lambda step: (-step.after.position, -abs(step.change)))
    trend.drifts.sort(key=lambda drift: -abs(drift.change))
    return trend


def change_file(trends: list[Trend]) -> dict[str, object]:
    """The content of `--json`, oldest step first."""
    return {
        "changes": [_record(trend, step) for trend in trends for step in reversed(trend.steps)],
        "drifts": [_record(trend, drift) for trend in trends for drift in trend.drifts],
    }


def _record(trend: Trend, finding: Finding) -> dict[str, object]:
    return {
        "name": finding.series.name,
        "gpu": trend.timeline.gpu_name,
        "file": str(finding.after.path),
        "change": finding.change,
        "commit": finding.after.commit,
        "previous_commit": finding.before.commit,
        "environment": list(finding.after.differences(finding.before)),
    }
