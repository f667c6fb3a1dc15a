"""Finds the runs at which a configuration's host time, memory or counts changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from warpgauge.history.changes import find_changes
from warpgauge.history.sources import Source
from warpgauge.history.timeline import Series
from warpgauge.model.metric import EXACT_COSTS, HOST_TIME, Metric

# Runs before a step in the host's time that give its level.
_LEVEL_RUNS = 5
# A host's load changes from day to day, which no comparison of stored runs can take out.
_LEAST_HOST_STEP = 0.5


@dataclass(frozen=True)
class CostStep:
    series: Series
    metric: Metric
    before: Source
    after: Source
    values: tuple[float, float]

    @property
    def rose(self) -> bool:
        return self.values[1] > self.values[0]

    def __str__(self) -> str:
        return f"{self.metric.label} {' → '.join(map(self.metric.unit.format, self.values))}"


def cost_steps(series: Series) -> list[CostStep]:
    return [*_host_steps(series), *_exact_steps(series)]


def _exact_steps(series: Series) -> Iterator[CostStep]:
    if len({each.amounts for each in series.samples}) == 1:
        return
    for index, metric in enumerate(EXACT_COSTS):
        known = [(s.source, v) for s in series.samples if (v := s.amounts[index]) is not None]
        for (before, old), (after, new) in pairwise(known):
            if _counts(metric, old, new):
                yield CostStep(series, metric, before, after, (old, new))


def _host_steps(series: Series) -> Iterator[CostStep]:
    known = [(each.source, each.host_us) for each in series.samples if each.host_us]
    times_us = [time_us for _, time_us in known]
    if not known or max(times_us) < (1 + _LEAST_HOST_STEP) * min(times_us):
        return
    for step in find_changes(times_us, [source.machine for source, _ in known]).steps:
        old = median(times_us[max(step.index - _LEVEL_RUNS, 0) : step.index])
        new = old * (1 + step.change)
        if max(old, new) >= (1 + _LEAST_HOST_STEP) * min(old, new):
            sources = known[step.index - 1][0], known[step.index][0]
            yield CostStep(series, HOST_TIME, *sources, (old, new))


def _counts(metric: Metric, old: float, new: float) -> bool:
    smaller = min(old, new) + 1
    return abs(new - old) > smaller * metric.least.fraction_of(smaller)
