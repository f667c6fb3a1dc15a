"""Decides which version to build and measure next, and where the time steps.

Versions are numbered from 0, the good one. Each measured version has a level, which is its time
against version 0. The gaps between neighbouring levels are narrowed, latest first, back to the last
version that is as fast as the good one: what happened before that was undone.

Nothing here builds or runs anything, so simulated histories go through the same decisions.
"""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median, pstdev
from typing import NamedTuple, Protocol

# A step with a smaller share of the whole slowdown is not worth its builds.
_LEAST_SHARE = 0.2
# In standard errors: a gap that is this near to being a step, or to being none, is measured again.
_DOUBT = 2
_MOST_READINGS = 4
# Gates across one gap, before it is given up.
_MOST_CONFIRMATIONS = 2


class Reading(NamedTuple):
    """What one gate says of one time. The numbers are logarithms of ratios, so that they add."""

    change: float
    error: float
    threshold: float
    # Whether the gate calls it a regression or an improvement.
    is_proven: bool


class Versions(Protocol):
    """Both give None if a version cannot be built or measured."""

    def level(self, version: int) -> Reading | None:
        """A further reading against version 0."""

    def confirm(self, before: int, after: int) -> Reading | None:
        """A gate of two versions that have levels."""


class Gap(NamedTuple):
    before: int
    after: int


@dataclass(frozen=True)
class Found:
    # Each is confirmed by a gate, and holds no version that can be measured. Oldest first.
    steps: list[Gap]
    # From the last version that is as fast as the good one, to the next that is as slow as the bad.
    span: Gap


def search(count: int, total: Reading, versions: Versions) -> Found:
    """`total` is the slowdown of the last of `count` versions against the first."""
    return _Search(count, total, versions).run()


class _Search:
    def __init__(self, count: int, total: Reading, versions: Versions) -> None:
        self._versions, self._last = versions, count - 1
        self._least_step = max(_LEAST_SHARE * total.change, min(total.threshold, total.change / 2))
        self._readings = {0: [total._replace(change=0, error=0)], self._last: [total]}
        self._tries = Counter({0: _MOST_READINGS, self._last: 1})
        self._confirmations: Counter[Gap] = Counter()
        self._confirmed: set[Gap] = set()

    def run(self) -> Found:
        while any(map(self._work_on, reversed(self._gaps()))):
            pass
        gaps = self._gaps()
        enough = self._level(self._last) - self._least_step
        slow = next(gap.after for gap in gaps if self._level(gap.after) >= enough)
        return Found([gap for gap in gaps if gap in self._confirmed], Gap(gaps[0].before, slow))

    def _gaps(self) -> list[Gap]:
        measured = sorted(self._readings)
        start = max(each for each in measured[:-1] if self._level(each) < self._least_step)
        return [Gap(*pair) for pair in pairwise(measured[measured.index(start) :])]

    def _work_on(self, gap: Gap) -> bool:
        """Takes one action, and returns False if the gap needs none."""
        if gap in self._confirmed or self._confirmations[gap] == _MOST_CONFIRMATIONS:
            return False
        rise = self._level(gap.after) - self._level(gap.before)
        margin = abs(rise) - self._least_step
        # A reading costs less than the builds that a wrong turn would.
        repeatable = [each for each in gap if self._tries[each] < _MOST_READINGS]
        if repeatable and abs(margin) < _DOUBT * math.hypot(*map(self._error, gap)):
            self._measure(max(repeatable, key=self._error))
        elif margin < 0:
            return False
        elif (untried := self._next_within(gap)) is not None:
            self._measure(untried)
        else:
            self._confirmations[gap] += 1
            reading = self._versions.confirm(*gap)
            if reading and reading.is_proven and reading.change * rise > 0:
                self._confirmed.add(gap)
            else:
                for each in repeatable:  # One of the two levels may be wrong.
                    self._measure(each)
        return True

    def _next_within(self, gap: Gap) -> int | None:
        """Broken versions come in runs, so those between two broken ones are tried last."""
        within = groupby(range(gap.before + 1, gap.after), lambda each: each in self._tries)
        stretches = [list(stretch) for is_tried, stretch in within if not is_tried]
        if not stretches:
            return None
        best = max(
            stretches, key=lambda each: (each[0] - 1 in gap or each[-1] + 1 in gap, len(each))
        )
        return best[len(best) // 2]

    def _measure(self, version: int) -> None:
        self._tries[version] += 1
        if reading := self._versions.level(version):
            self._readings.setdefault(version, []).append(reading)

    def _level(self, version: int) -> float:
        return median(each.change for each in self._readings[version])

    def _error(self, version: int) -> float:
        """What the gates state, or more where they disagree."""
        readings = self._readings[version]
        stated = median(each.error for each in readings)
        return max(stated, pstdev(each.change for each in readings)) / math.sqrt(len(readings))
