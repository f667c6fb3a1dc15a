"""The difference between two samples of processes, and how surprising it would be by chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from warpgauge.judge import student

# An outlier is set aside only when it is gross, so that ordinary noise keeps the test's level.
_OUTLIER_TAIL = 1e-5
_MIN_PROCESSES_FOR_OUTLIER = 4
# A process this many times nearer to the other side than to its own is no outlier. It shows that
# both sides can take that time, as when a kernel starts in one of two states.
_NEARER_TO_OTHER_SIDE = 4
# Keeps t finite when every process reads the same.
_MIN_VARIANCE = 1e-24
# A few processes often look quieter than they are, which makes Welch's test too eager far out in
# its tail. So p-values suppose the sides' noise to be this many times as unequal as it looks, or
# up to twice that where few configurations bear it out.
_NOISE_DOUBT = 1.5


@dataclass(slots=True)
class Sample:
    values: Sequence[float]
    mean: float
    # The sum of the squared distances from the mean.
    squares: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sample":
        centre = mean(values)
        return cls(values, centre, math.dist(values, [centre] * len(values)) ** 2)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.squares / (len(self.values) - 1))

    @property
    def variance_of_mean(self) -> float:
        count = len(self.values)
        return max(self.squares / (count * (count - 1)), _MIN_VARIANCE)


@dataclass(frozen=True)
class Imbalance:
    """How much more one side's means vary than the other's, over a whole suite."""

    ratio: float = 1.0
    configurations: int = 1

    @classmethod
    def of(cls, pairs: Sequence[tuple[Sample, Sample]]) -> "Imbalance":
        logs = [math.log(a.variance_of_mean / b.variance_of_mean) for a, b in pairs]
        return cls(math.exp(abs(median(logs))), len(logs)) if logs else cls()

    def degrees(self, first: Sample, second: Sample, own_ratio: float = 1.0) -> float:
        """Welch's degrees of freedom, had both sides as few processes as the smaller one."""
        ratio = _NOISE_DOUBT * (1 + 1 / self.configurations) * max(self.ratio, own_ratio)
        fewest = min(len(first.values), len(second.values))
        return _rounded((fewest - 1) * (1 + 2 / (ratio + 1 / ratio)))


class Estimate:
    """Welch's estimate of the second mean less the first. The sides may differ in their noise."""

    def __init__(
        self, first: Sample, second: Sample, outlier_floor: float, imbalance: Imbalance
    ) -> None:
        """Needs two values a side. One within `outlier_floor` of its side is never an outlier."""
        self.first, self.second = _without_outliers(first, second, outlier_floor, imbalance)
        n, m = len(self.first.values), len(self.second.values)
        self.outliers = len(first.values) + len(second.values) - n - m
        # Any process might have been the one set aside, and each choice is a chance to be wrong.
        self._choices = math.comb(len(first.values), n) * math.comb(len(second.values), m)
        self.difference = self.second.mean - self.first.mean
        a, b = self.first.variance_of_mean, self.second.variance_of_mean
        self.standard_error = math.sqrt(a + b)
        self._degrees = _rounded((a + b) ** 2 / (a * a / (n - 1) + b * b / (m - 1)))
        self._cautious_degrees = imbalance.degrees(self.first, self.second, max(a / b, b / a))

    @property
    def p_value(self) -> float:
        """One-sided, in the direction of the difference."""
        t = abs(self.difference) / self.standard_error
        return self._choices * student.upper_tail(t, self._cautious_degrees)

    def margin(self, tail: float) -> float:
        """The distance from the estimate to a one-sided bound that fails with chance `tail`."""
        return student.critical_value(tail, self._degrees) * self.standard_error

    def significant_from(self, level: float) -> float:
        """The smallest difference whose p-value would reach `level`."""
        t = student.critical_value(level / self._choices, self._cautious_degrees)
        return t * self.standard_error

    def chance_beyond(self, limit: float) -> float:
        """The chance that values this spread out, over both sides, differ by `limit` by luck.

        It is the p-value that they would have with just that difference. It rests on the total
        spread, which in unchanged code says nothing of how large t is.
        """
        n, m = len(self.first.values), len(self.second.values)
        within = self.first.squares + self.second.squares
        left = within + n * m / (n + m) * (self.difference**2 - limit**2)
        if left <= 0:
            return 0.0
        t = limit / self.standard_error * math.sqrt(within / left)
        return self._choices * student.upper_tail(t, self._cautious_degrees)


def mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def _rounded(degrees: float) -> float:
    """To a tenth, so that a large suite finds its critical values in the cache."""
    return round(degrees * 10) / 10


def _without_outliers(
    first: Sample, second: Sample, floor: float, imbalance: Imbalance
) -> tuple[Sample, Sample]:
    """Drops at most one value a side. Both suspects are left out of the scale that tries them."""
    if all(max(side.values) - min(side.values) <= floor for side in (first, second)):
        return first, second
    (first_rest, first_odd), (second_rest, second_odd) = _suspect(first), _suspect(second)
    scale = max(first_rest.deviation, second_rest.deviation)
    degrees = imbalance.degrees(first_rest, second_rest)
    limit = max(floor, student.critical_value(_OUTLIER_TAIL, degrees) * scale)

    def is_outlier(value: float, own: Sample, other: Sample) -> bool:
        return limit < abs(value - own.mean) < _NEARER_TO_OTHER_SIDE * abs(value - other.mean)

    return (
        first_rest if is_outlier(first_odd, first_rest, second_rest) else first,
        second_rest if is_outlier(second_odd, second_rest, first_rest) else second,
    )


def _suspect(sample: Sample) -> tuple[Sample, float]:
    """The sample without its most extreme value, and that value. A small sample stays whole."""
    if len(sample.values) < _MIN_PROCESSES_FOR_OUTLIER:
        return sample, sample.mean
    ordered = sorted(sample.values)
    extreme = ordered.pop(-1 if ordered[-1] - sample.mean >= sample.mean - ordered[0] else 0)
    return Sample.of(ordered), extreme
