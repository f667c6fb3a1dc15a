"""The statistical model, which docs/compare.md explains. All changes here are log ratios.

    reading = change + process noise + build noise + card noise

Each source of noise has a standard error and degrees of freedom, and so a margin of Student's t.
The margins add in quadrature (Banerjee, 1961), which holds however unequal the sides are.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from warpgauge.judge.student import critical_value, variance_factor
from warpgauge.model.estimator import mean, strays, variance, without
from warpgauge.model.metric import Metric, Tolerance

# The chance that unchanged code shows a regression in any metric of any configuration. The
# promise is 1%: the rest is room for a gate's early stops, and for noise that is not normal.
FALSE_ALARM_RATE = 0.005
# Of the 90% interval, on each side.
TAIL = 0.05
# The deviation between two builds of one kernel, which no number of processes averages out.
_BUILD_ERROR = 0.001
# A few processes can look quiet by luck, so the suite's median variance counts as this many more.
_SUITE_DEGREES = 2
# It counts for less in a row with more than this many times that variance.
_LIKE_THE_SUITE = 4
# And a quiet row takes no more of it than luck could hide with this chance.
_LUCK = 0.001
# Noise leaves no such gap between two sides' processes, times the number on the smaller side.
_GROSS_GAP = 0.4
# Two processes say next to nothing of their noise, yet must flag what each would flag alone. For
# them a gap is also gross from this size, where it is this many times the sides' own ranges.
_GAP_OF_TWO, _RANGES_OF_TWO = 0.05, 10


class Card(NamedTuple):
    """How much slower the candidate's card is, and how well that is known."""

    change: float = 0.0
    error: float = 0.0


SAME_CARD = Card()


class Contrast:
    """One metric of two configurations: a value for each process."""

    def __init__(
        self,
        metric: Metric,
        samples: tuple[Sequence[float], Sequence[float]],
        tolerance: Tolerance,
        paired: bool = False,
        card: Card = SAME_CARD,
        resolution: float = 0.0,
    ) -> None:
        """With a `resolution`, which is added to every value, a ratio means nothing to a reader."""
        if metric.is_cost:
            # One more makes a ratio of an amount that may be zero.
            card, resolution = SAME_CARD, 1 if metric.is_exact else 0
        self.metric, self.card, self.resolution = metric, card, resolution
        old, new = _logs(samples[0], resolution), _logs(samples[1], resolution)
        self.strays = 0
        if not metric.counts_strays and any(far := strays(old, new)):
            self.strays = len(far[0]) + len(far[1])
            if paired:
                far = [far[0] | far[1]] * 2
            old, new = without(old, far[0]), without(new, far[1])
        before, after = mean(old), mean(new)
        self.values = math.exp(before) - resolution, math.exp(after) - resolution
        self.change = after - before - card.change
        self.threshold = tolerance.fraction_of(math.exp(before))
        self.limit = math.log1p(self.threshold)
        self._sides = old, new
        # The most that it could read, whichever processes had fallen to the candidate.
        ordered = sorted(old + new)
        self.greatest_change = mean(ordered[len(old) :]) - mean(ordered[: len(old)]) - card.change

        # The variance between processes and their number. A single process tells nothing of it.
        self.noise: dict[str, tuple[float, int]] = {}
        if len(old) > 1 and len(new) > 1:
            if paired:  # What both processes of a round share, such as a warmer card, cancels.
                self.noise["rounds"] = variance(list(map(operator.sub, new, old))), len(old)
            else:
                self.noise["baseline"] = variance(old), len(old)
                self.noise["candidate"] = variance(new), len(new)

    @property
    def lies_apart(self) -> bool:
        """Whether a gross gap separates the two sides' processes."""
        if not self.noise or abs(self.change) <= self.limit:
            return False
        (old, new), shift = self._sides, self.card.change
        gap = max(min(new) - max(old) - shift, min(old) - max(new) + shift)
        return gap > max(self.limit, _gross_gap(old, new))


def _logs(values: Sequence[float], shift: float) -> list[float]:
    return list(map(math.log, [each + shift for each in values] if shift else values))


def _gross_gap(*sides: Sequence[float]) -> float:
    if (fewest := min(map(len, sides))) > 2:
        return _GROSS_GAP / fewest
    widest = max(max(each) - min(each) for each in sides)
    return min(_GROSS_GAP / fewest, max(_GAP_OF_TWO, _RANGES_OF_TWO * widest))


# The metrics that decide nothing of their own row. Only another row may need their noise.
Quiet = dict[Metric, Callable[[], Contrast]]


def is_quiet(samples: tuple[list[float], list[float]], tolerance: Tolerance, card: Card) -> bool:
    """Whether all the processes of both sides lie within the tolerance of each other."""
    both = sorted(samples[0] + samples[1])
    return both[-1] * math.exp(abs(card.change)) < both[0] * (1 + tolerance.relative)


class Family:
    """All the contrasts of a comparison, which share the false-alarm rate or `share` of it."""

    def __init__(self, contrasts: Sequence[Contrast], quiet: Sequence[Quiet], share: float) -> None:
        self._contrasts, self._quiet = contrasts, quiet
        self._usual: dict[Metric, dict[str, tuple[float, float]]] = {}
        # One that is too quiet to cross its threshold by luck needs no share (Tarone, 1990).
        near = (each for each in contrasts if each.greatest_change > each.limit)
        risks = sum(each.greatest_change > each.limit + fixed_margin(each) for each in near)
        self.level = FALSE_ALARM_RATE * share / max(risks, 1)

    def errors(self, contrast: Contrast) -> list[tuple[float, float]]:
        """The standard error and the degrees of freedom of each source of noise."""
        found = [(math.hypot(_BUILD_ERROR, contrast.card.error), math.inf)]
        if contrast.metric not in self._usual:
            self._usual[contrast.metric] = self._usual_noise(contrast.metric)
        for source, (own, count) in contrast.noise.items():
            usual, lent = self._usual[contrast.metric].get(source, (own, 0))
            lent *= min(1, _LIKE_THE_SUITE * usual / own) if own else 1
            usual = min(usual, own * variance_factor(_LUCK, count - 1)) if own else usual
            degrees = count - 1 + lent
            moderated = max(own, ((count - 1) * own + lent * usual) / degrees)
            found.append((math.sqrt(moderated / count), round(degrees, 1)))
        return found

    def _usual_noise(self, metric: Metric) -> dict[str, tuple[float, float]]:
        """By its source: the suite's median variance, and the degrees of freedom that it lends."""
        alike = [each for each in self._contrasts if each.metric is metric]
        variances = defaultdict(list)
        for each in alike + [each[metric]() for each in self._quiet if metric in each]:
            for source, (own, _) in each.noise.items():
                variances[source].append(own)
        return {
            source: (median(found), _SUITE_DEGREES * (1 - 1 / len(found)))
            for source, found in variances.items()
        }


def margin(errors: Sequence[tuple[float, float]], tail: float = TAIL) -> float:
    """Noise moves a reading further than this, in one direction, with the chance `tail`."""
    return math.hypot(*[critical_value(tail, degrees) * error for error, degrees in errors])


def fixed_margin(contrast: Contrast) -> float:
    """What would be left of the interval after any number of processes."""
    return critical_value(TAIL, math.inf) * math.hypot(_BUILD_ERROR, contrast.card.error)
