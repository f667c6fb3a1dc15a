"""The difference between two samples of processes, and which differences are significant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from warpgauge.compare import student

# An outlier is set aside only when it is gross, so that ordinary noise keeps the test's level.
_OUTLIER_TAIL = 1e-5
_MIN_PROCESSES_FOR_OUTLIER = 4
# Keeps t finite when every process reads the same.
_MIN_STANDARD_ERROR = 1e-12


@dataclass(slots=True)
class Estimate:
    """A pooled two-sample t estimate of the second mean less the first."""

    first_mean: float
    second_mean: float
    standard_error: float
    degrees: int
    outliers: int

    @property
    def difference(self) -> float:
        return self.second_mean - self.first_mean

    @property
    def p_value(self) -> float:
        """One-sided, in the direction of the difference."""
        return student.upper_tail(abs(self.difference) / self.standard_error, self.degrees)

    def margin(self, tail: float) -> float:
        """The distance from the estimate to a one-sided bound that fails with chance `tail`."""
        return student.critical_value(tail, self.degrees) * self.standard_error


def estimate(first: Sequence[float], second: Sequence[float], outlier_floor: float) -> Estimate:
    """Needs two values a side. One nearer than `outlier_floor` to its side is never an outlier."""
    count = len(first) + len(second)
    first, second = _without_outliers(first, second, outlier_floor)
    degrees = len(first) + len(second) - 2
    variance = (_sum_of_squares(first) + _sum_of_squares(second)) / degrees
    standard_error = math.sqrt(variance * (1 / len(first) + 1 / len(second)))
    return Estimate(
        mean(first),
        mean(second),
        max(standard_error, _MIN_STANDARD_ERROR),
        degrees,
        outliers=count - len(first) - len(second),
    )


def step_up_level(p_values: Sequence[float], alpha: float) -> float:
    """The level at or under which Benjamini and Hochberg's procedure rejects.

    When nothing differs, the chance of any rejection is at most `alpha`. Otherwise `alpha` bounds
    the expected share of false rejections.
    """
    step = alpha / max(len(p_values), 1)
    ranked = enumerate(sorted(p_values), 1)
    return step * max((rank for rank, p in ranked if p <= rank * step), default=1)


def mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def _sum_of_squares(values: Sequence[float]) -> float:
    return math.dist(values, [mean(values)] * len(values)) ** 2


def _without_outliers(
    first: Sequence[float], second: Sequence[float], floor: float
) -> tuple[Sequence[float], Sequence[float]]:
    """Drops at most one value a side. Both suspects are left out of the scale that tries them."""
    if max(first) - min(first) <= floor and max(second) - min(second) <= floor:
        return first, second
    (first_rest, first_gap), (second_rest, second_gap) = _suspect(first), _suspect(second)
    degrees = len(first_rest) + len(second_rest) - 2
    scale = math.sqrt((_sum_of_squares(first_rest) + _sum_of_squares(second_rest)) / degrees)
    limit = max(floor, student.critical_value(_OUTLIER_TAIL, degrees) * scale)
    return first_rest if first_gap > limit else first, second_rest if second_gap > limit else second


def _suspect(values: Sequence[float]) -> tuple[Sequence[float], float]:
    """The values without the most extreme one, and its distance from their mean."""
    if len(values) < _MIN_PROCESSES_FOR_OUTLIER:
        return values, 0.0
    rest = sorted(values)
    centre = mean(rest)
    extreme = rest.pop(-1 if rest[-1] - centre >= centre - rest[0] else 0)
    return rest, abs(extreme - mean(rest))
