"""Measures how two cards of one model differ, on the kernels that both sides have unchanged."""

import math
from collections import defaultdict
from statistics import median, stdev

from warpgauge.judge.interval import Card
from warpgauge.model.configuration import Configuration
from warpgauge.model.inventory import is_same_work
from warpgauge.model.run import Group

# Cards differ most in their memory, so kernels from this share of its peak are measured apart.
_MEMORY_BOUND_FROM = 0.75
# The deviation between H100s, for where it cannot be measured. No measurement claims less than
# that of the other kernels.
_MEMORY_BOUND_ERROR, _OTHER_ERROR = 0.015, 0.004
# A benchmark has one vote, so that one whose arguments changed cannot excuse itself.
_FEWEST_BENCHMARKS = 3
# A larger change is the work's own, even where its code is the same.
_LARGEST_CHANGE = 0.06


class Cards:
    def __init__(self, baseline: Group, candidate: Group) -> None:
        changes: dict[bool, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for name, after in candidate.configurations.items():
            before = baseline.configurations.get(name)
            if before and are_on_other_cards(before, after) and _is_unchanged(before, after):
                change = math.log(after.time_us / before.time_us)
                if abs(change) <= _LARGEST_CHANGE:
                    changes[_is_memory_bound(before)][before.benchmark].append(change)
        # By whether it is for memory-bound kernels.
        self.measured: dict[bool, Card] = {}
        for kind, by_benchmark in changes.items():
            if len(votes := list(map(median, by_benchmark.values()))) >= _FEWEST_BENCHMARKS:
                self.measured[kind] = Card(median(votes), max(stdev(votes), _OTHER_ERROR))

    def between(self, before: Configuration, after: Configuration) -> Card:
        if not are_on_other_cards(before, after):
            return Card()
        kind = _is_memory_bound(before)
        return self.measured.get(kind, Card(0, _MEMORY_BOUND_ERROR if kind else _OTHER_ERROR))


def cards_of(configuration: Configuration) -> set[str | None]:
    return {each.card for each in configuration.measurements}


def are_on_other_cards(before: Configuration, after: Configuration) -> bool:
    """False where the files do not say."""
    first, second = cards_of(before), cards_of(after)
    return first != second and None not in first | second


def _is_unchanged(before: Configuration, after: Configuration) -> bool:
    return (
        before.measured
        and after.measured
        and (before.origin.gpu_name, before.method) == (after.origin.gpu_name, after.method)
        and is_same_work(before.operations, after.operations)
    )


def _is_memory_bound(configuration: Configuration) -> bool:
    share = configuration.details.get("share_of_peak")
    return isinstance(share, int | float) and share >= _MEMORY_BOUND_FROM
