"""Finds the runs at which a configuration's host time, memory or counts changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from warpgauge.history.changes import find_changes
from warpgauge.history.sources import Source, described
from warpgauge.history.timeline import Sample, Series
from warpgauge.judge.costs import at_one_pace, least_cost, sure_change
from warpgauge.judge.interval import Contrast
from warpgauge.model.metric import EXACT_COSTS, HOST_TIME, Metric

# Runs before a step in the host's time that give its level.
_LEVEL_RUNS = 5
# A host's load changes from day to day, which no comparison of stored runs can take out.
_LEAST_HOST_STEP = 0.5


@dataclass(frozen=True)
class CostStep:
    """Between two runs, which are neighbours unless it built up slowly."""

    series: Series
    metric: Metric
    before: Source
    after: Source
    values: tuple[float, float]

    @property
    def rose(self) -> bool:
        return self.values[1] > self.values[0]

    @property
    def environment(self) -> list[str]:
        return described(self.after.differences(self.before))

    def __str__(self) -> str:
        return f"{self.metric.label} {' → '.join(map(self.metric.unit.format, self.values))}"


def cost_steps(series: Series, parts: Iterable[Sequence[Sample]]) -> list[CostStep]:
    """`parts` are those of the series that were timed by one method."""
    return [*(step for part in parts for step in _host_steps(series, part)), *_exact_steps(series)]


def _exact_steps(series: Series) -> Iterator[CostStep]:
    """From the run before, or else from where the last step ended, so that small rises add up."""
    if len({each.amounts for each in series.samples}) == 1:
        return
    for metric in EXACT_COSTS:
        known = [(s, ends) for s in series.samples for m, ends in s.amounts.ranges if m is metric]
        level = known[:1]
        for previous, (after, new) in pairwise(known):
            for before, old in (previous, *level):
                if (values := sure_change(old, new)) and _counts(metric, before, values):
                    yield CostStep(series, metric, before.source, after.source, values)
                    level = [(after, new)]
                    break


def _host_steps(series: Series, samples: Sequence[Sample]) -> Iterator[CostStep]:
    known = [each for each in samples if each.host_us]
    times_us = at_one_pace(
        [each.host_us for each in known if each.host_us],
        [each.host_control_us for each in known if each.host_control_us],
    )
    if not known or max(times_us) < (1 + _LEAST_HOST_STEP) * min(times_us):
        return
    changes = find_changes(times_us, [each.source.machine for each in known])
    moves = [(step.index - 1, step.index, step.change) for step in changes.steps]
    if changes.drift:
        moves.append((0, len(known) - 1, changes.drift))
    for first, last, change in moves:
        old = median(times_us[max(first + 1 - _LEVEL_RUNS, 0) : first + 1])
        values = old, old * (1 + change)
        is_large = max(values) >= (1 + _LEAST_HOST_STEP) * min(values)
        if is_large and _counts(HOST_TIME, known[first], values):
            yield CostStep(series, HOST_TIME, known[first].source, known[last].source, values)


def _counts(metric: Metric, before: Sample, values: tuple[float, float]) -> bool:
    """Whether a gate would fail a rise from the smaller value to the larger."""
    least = least_cost(metric, metric.least, before.amounts.includes_setup, before.time_us)
    rise = Contrast(metric, ([min(values)], [max(values)]), least)
    return rise.change > rise.limit
