"""Measures how two cards of one model differ, on the kernels that both sides have unchanged.

    candidate's time = factor × (baseline's time + offset)

The offset is the machine's: what a launch costs there is not quite what the control's does.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from statistics import NormalDist, median, stdev

from warpgauge.judge.interval import SAME_CARD, Card
from warpgauge.model.configuration import Configuration
from warpgauge.model.inventory import is_same_work
from warpgauge.model.origin import EVENT_RESOLUTION_US
from warpgauge.model.run import Group

# Cards differ most in their memory, so kernels from this share of its peak are measured apart.
_MEMORY_BOUND_FROM = 0.75
# The deviation between H100s, for where it cannot be measured. No measurement claims less than
# that of the other kernels.
_MEMORY_BOUND_ERROR, _OTHER_ERROR = 0.015, 0.004
_FEWEST_BENCHMARKS, _FEWEST_SHORT_BENCHMARKS = 3, 2
# A larger change is the work's own, even where its code is the same.
_LARGEST_CHANGE, _LARGEST_OFFSET_US = 0.06, 0.3
# In shorter kernels, the offset outweighs the factor.
_SHORT_US = 10


class Cards:
    def __init__(self, baseline: Group, candidate: Group) -> None:
        unchanged = [
            (before, after)
            for name, after in candidate.configurations.items()
            if (before := baseline.configurations.get(name))
            if are_on_other_cards(before, after) and _is_unchanged(before, after)
        ]
        short = [(old, new) for old, new in unchanged if old.time_us < _SHORT_US]
        votes = _votes(short, _offset_us, _LARGEST_OFFSET_US)
        self.offset_us = self._offset_error_us = 0.0
        if len(votes) >= _FEWEST_SHORT_BENCHMARKS:
            self.offset_us = median(votes)
            # It differs between the configurations of one benchmark too.
            distance_us = median(abs(_offset_us(*pair) - self.offset_us) for pair in short)
            self._offset_error_us = distance_us / NormalDist().inv_cdf(0.75)
        # By whether it is for memory-bound kernels.
        self.measured: dict[bool, Card] = {}
        for kind in (True, False):
            alike = [(old, new) for old, new in unchanged if _is_memory_bound(old) is kind]
            if len(votes := _votes(alike, self._factor, _LARGEST_CHANGE)) >= _FEWEST_BENCHMARKS:
                self.measured[kind] = Card(median(votes), max(stdev(votes), _OTHER_ERROR))

    def between(self, before: Configuration, after: Configuration) -> Card:
        if not are_on_other_cards(before, after):
            return SAME_CARD
        kind = _is_memory_bound(before)
        card = self.measured.get(kind, Card(0, _MEMORY_BOUND_ERROR if kind else _OTHER_ERROR))
        error = math.hypot(card.error, self._offset_error_us / _resolved_us(before))
        return Card(card.change + self._offset_in(before), error)

    def _offset_in(self, before: Configuration) -> float:
        """As a log ratio."""
        return math.log1p(self.offset_us / _resolved_us(before))

    def _factor(self, before: Configuration, after: Configuration) -> float:
        return math.log(after.time_us / before.time_us) - self._offset_in(before)


def _offset_us(before: Configuration, after: Configuration) -> float:
    return after.time_us - before.time_us


def _resolved_us(configuration: Configuration) -> float:
    return max(configuration.time_us, EVENT_RESOLUTION_US)


def _votes(
    pairs: list[tuple[Configuration, Configuration]],
    difference: Callable[[Configuration, Configuration], float],
    largest: float,
) -> list[float]:
    """A benchmark has one, so that one whose arguments changed cannot excuse itself."""
    by_benchmark = defaultdict(list)
    for before, after in pairs:
        if abs(found := difference(before, after)) <= largest:
            by_benchmark[before.benchmark].append(found)
    return list(map(median, by_benchmark.values()))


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
