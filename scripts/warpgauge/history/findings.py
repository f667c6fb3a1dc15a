"""Ties the changes found in each series to the runs, commits and machines behind them."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from warpgauge.history.bisecting import bisect_command
from warpgauge.history.changes import FEWEST_RUNS, find_changes
from warpgauge.history.costs import CostStep, cost_steps
from warpgauge.history.sources import Source, described
from warpgauge.history.timeline import Method, Sample, Series, Timeline

# Runs on each side that size the difference across a change of method.
_RUNS_BESIDE_METHOD_CHANGE = 5


@dataclass(frozen=True)
class Finding:
    """A change between two runs: neighbours for a step, the first and the last for a drift."""

    series: Series
    before: Source
    after: Source
    change: float

    @property
    def environment(self) -> list[str]:
        return described(self.after.differences(self.before))

    @property
    def bisect_command(self) -> str | None:
        return bisect_command(self.before, self.after) if self.change > 0 else None


@dataclass
class MethodChange:
    """A run from which some configurations were timed in another way. That is never a step."""

    source: Source
    description: str
    # How each of them differs across the change, whether by the method or by the code.
    differences: list[Finding] = field(default_factory=list)

    @property
    def largest(self) -> Finding:
        return max(self.differences, key=lambda each: abs(each.change))


@dataclass
class Trend:
    timeline: Timeline
    steps: list[Finding]  # newest first
    drifts: list[Finding]  # largest first
    method_changes: list[MethodChange]  # newest first
    costs: list[CostStep] = field(default_factory=list)  # newest first

    @property
    def bisect_commands(self) -> list[str]:
        """One for all the configurations that slowed at one place."""
        commands = [step.bisect_command for step in self.steps]
        commands += [bisect_command(each.before, each.after) for each in self.costs if each.rose]
        return list(dict.fromkeys(filter(None, commands)))

    @property
    def runs_on_other_machines(self) -> list[Source]:
        """The runs that were not made on their shard's usual card or computer."""
        sources = self.timeline.sources
        counts = Counter((source.shard_index, source.machine) for source in sources)
        usual = dict(sorted(counts, key=counts.__getitem__))  # The commonest comes last, and wins.
        others = (each for each in sources if each.machine != usual[each.shard_index])
        return list({each.position: each for each in others}.values())

    @property
    def environment_changes(self) -> list[tuple[Source, list[str]]]:
        """Each shard is held against itself: its neighbours may always run on other cards."""
        by_shard = sorted(self.timeline.sources, key=lambda source: source.shard_index)
        found = [
            (after, differences)
            for before, after in pairwise(by_shard)
            if before.shard_index == after.shard_index
            and (differences := described(after.differences(before)))
        ]
        return sorted(found, key=lambda each: -each[0].position)


def analyse(timeline: Timeline) -> Trend:
    trend = Trend(timeline, [], [], _method_changes(timeline))
    for series in timeline.series.values():
        parts = _comparable_parts(series)
        trend.costs += cost_steps(series, parts)
        for samples in parts:
            sources = [sample.source for sample in samples]
            changes = find_changes(
                [sample.resolved_us for sample in samples],
                [source.machine for source in sources],
                noise=median(sample.error for sample in samples),
            )
            trend.steps += [
                Finding(series, sources[step.index - 1], sources[step.index], step.change)
                for step in changes.steps
            ]
            if changes.drift is not None:
                trend.drifts.append(Finding(series, sources[0], sources[-1], changes.drift))
    trend.steps.sort(key=lambda step: (-step.after.position, -abs(step.change)))
    trend.costs.sort(key=lambda step: -step.after.position)
    trend.drifts.sort(key=lambda drift: -abs(drift.change))
    return trend


def _spells(series: Series) -> list[list[Sample]]:
    """Successive runs by one method."""
    return [list(spell) for _, spell in groupby(series.samples, lambda sample: sample.method)]


def _comparable_parts(series: Series) -> list[list[Sample]]:
    """Each part has one method, and goes on past another method's spell that is too short to judge.

    A longer spell ends it, or a step found in that spell would be reported again after it.
    """
    parts: list[list[Sample]] = []
    unfinished: dict[Method, list[Sample]] = {}
    for spell in _spells(series):
        method = spell[0].method
        if method not in unfinished:
            unfinished[method] = []
            parts.append(unfinished[method])
        unfinished[method] += spell
        if len(spell) >= FEWEST_RUNS:
            unfinished = {method: unfinished[method]}
    return parts


def _method_changes(timeline: Timeline) -> list[MethodChange]:
    found: dict[tuple[int, str], MethodChange] = {}
    for series in timeline.series.values():
        for earlier, later in pairwise(_spells(series)):
            before, after = earlier[-1], later[0]
            description = " and ".join(described(after.method.differences(before.method)))
            old_us = median(each.resolved_us for each in earlier[-_RUNS_BESIDE_METHOD_CHANGE:])
            new_us = median(each.resolved_us for each in later[:_RUNS_BESIDE_METHOD_CHANGE])
            key = (after.source.position, description)
            change = found.setdefault(key, MethodChange(after.source, description))
            change.differences.append(
                Finding(series, before.source, after.source, new_us / old_us - 1)
            )
    return sorted(found.values(), key=lambda change: -change.source.position)
