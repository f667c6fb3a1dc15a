"""Makes one value of several processes' values: the geometric mean of those that are no strays."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

# A stray lies this many median distances from the median, and at least this far.
_STRAY_DISTANCES = 10
_NEAREST_STRAY = 0.01
# Where more than one process in this many lies far out, that is how the kernel behaves.
_PROCESSES_PER_STRAY = 5
# The plateau. It must agree with `rank` in src/sweep/ranking.cpp.
_PLATEAU_WIDTH = 0.02
_PLATEAU_ERRORS = 2


class Estimate(NamedTuple):
    value: float
    # The standard error, which is 0 for a single process.
    error: float
    processes: int

    @classmethod
    def of(cls, values: Sequence[float]) -> "Estimate":
        value, kept = typical(values)
        return cls(value, value * math.sqrt(variance(kept) / len(kept)), len(kept))

    def ties_with(self, best: "Estimate") -> bool:
        noise = _PLATEAU_ERRORS * math.hypot(self.error, best.error)
        return self.value - best.value <= max(_PLATEAU_WIDTH * best.value, noise)


def typical(values: Sequence[float]) -> tuple[float, list[float]]:
    """The estimate's value alone, and the log ratios that it is made of."""
    logs = [math.log(each / values[0]) for each in values]
    kept = without(logs, *strays(logs)) if max(logs) - min(logs) > _NEAREST_STRAY else logs
    return values[0] * math.exp(mean(kept)), kept


def strays(*samples: Sequence[float]) -> list[set[int]]:
    """For each sample of logarithms, the indices of the values that lie far beyond all medians.

    So when two sides are compared, a process that takes the other side's time is no stray. It
    shows that both builds can take that time.
    """
    found: list[set[int]] = [set() for _ in samples]
    ordered = list(map(sorted, samples))
    if all(each[-1] - each[0] <= _NEAREST_STRAY for each in ordered):
        return found
    centres, reach = list(map(median, ordered)), _NEAREST_STRAY
    for values, centre in zip(ordered, centres, strict=True):
        distance = median([abs(value - centre) for value in values])
        reach = max(reach, _STRAY_DISTANCES * distance)
    low, high = min(centres) - reach, max(centres) + reach
    for index, sample in enumerate(samples):
        if ordered[index][0] < low or ordered[index][-1] > high:
            far = {at for at, value in enumerate(sample) if not low <= value <= high}
            found[index] = far if len(far) * _PROCESSES_PER_STRAY <= len(sample) else set()
    return found


def without(values: list[float], indices: set[int]) -> list[float]:
    return [each for at, each in enumerate(values) if at not in indices] if indices else values


def mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def variance(values: Sequence[float]) -> float:
    """Of the sample, and 0 for one value. The standard library's is thirty times slower."""
    return math.dist(values, [mean(values)] * len(values)) ** 2 / max(len(values) - 1, 1)
