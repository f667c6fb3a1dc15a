"""Turns pairs of samples into verdicts, with one false-alarm rate for all of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from warpgauge.compare.estimation import Estimate, estimate, mean, step_up_level
from warpgauge.compare.model import Evidence, Judgement, Verdict
from warpgauge.text import format_time

# The chance that unchanged code shows any significant slowdown, over the whole comparison. The
# promise is 1%: the rest is room for noise that is not quite normal.
FALSE_ALARM_RATE = 0.007

_INTERVAL_TAIL = 0.05
_MISS_RATE = 0.2
# A gate looks many times, so it stops on stricter bounds than the interval that it reports.
_SETTLED_TAIL = 0.01
# A process within this fraction of the others is never called an outlier.
_OUTLIER_FLOOR = 0.01
_MAX_LOG_RATIO = 700.0  # exp() overflows just above.


@dataclass(slots=True)
class Contrast:
    """Two samples of per-process times, and the rules by which to judge them."""

    baseline_us: Sequence[float]
    candidate_us: Sequence[float]
    evidence: Evidence
    threshold: float
    # A smaller difference is neither a regression nor an improvement.
    floor_us: float = 0.0
    # Set when a time is below the timer's resolution, where a ratio means nothing.
    resolution_us: float | None = None
    # The part of the false-alarm rate that this look at the data may spend.
    share: float = 1.0


def judge_family(contrasts: Sequence[Contrast], step_up: bool) -> list[Judgement]:
    """Corrects over all the contrasts, in each direction.

    With `step_up`, each change that is found lowers the bar for the others. That keeps the
    false-alarm rate only where any one regression fails the comparison.
    """
    tests = [_Test(contrast) for contrast in contrasts]
    family = [test for test in tests if test.estimate]
    strict = FALSE_ALARM_RATE / max(len(family), 1)
    levels = dict.fromkeys((Verdict.REGRESSION, Verdict.IMPROVEMENT), strict)
    if step_up:
        for direction in levels:
            # A change too small to count must not lower the bar.
            p_values = [test.p_value if test.counts_as(direction) else math.inf for test in family]
            levels[direction] = step_up_level(p_values, FALSE_ALARM_RATE)
    return [test.judge(levels[test.direction], strict) for test in tests]


def judge_selected(contrast: Contrast, choices: int) -> Judgement:
    """Judges a contrast that the data picked among `choices`, by Bonferroni's correction."""
    level = FALSE_ALARM_RATE / choices
    return _Test(contrast).judge(level, level)


class _Test:
    """One contrast. Differences and limits are of logarithms, or in µs below the resolution."""

    def __init__(self, contrast: Contrast) -> None:
        self.contrast = contrast
        samples = contrast.baseline_us, contrast.candidate_us
        if contrast.resolution_us is None:
            samples = list(map(math.log, samples[0])), list(map(math.log, samples[1]))
        if contrast.evidence is Evidence.SINGLE_PROCESS:
            self.estimate = None
            first, second = mean(samples[0]), mean(samples[1])
        else:
            self.estimate = estimate(*samples, contrast.resolution_us or _OUTLIER_FLOOR)
            first, second = self.estimate.first_mean, self.estimate.second_mean

        if contrast.resolution_us is None:
            self.times_us = math.exp(first), math.exp(second)
            self.slower_limit = math.log1p(contrast.threshold)
            faster_limit = math.log1p(-contrast.threshold) if contrast.threshold < 1 else -math.inf
        else:
            self.times_us = first, second
            self.slower_limit = max(contrast.resolution_us, contrast.threshold * first)
            faster_limit = -self.slower_limit
        self.difference = second - first
        self.direction = Verdict.REGRESSION if second > first else Verdict.IMPROVEMENT
        self.beyond_threshold = not faster_limit <= self.difference <= self.slower_limit
        self.beyond_floor = abs(self.times_us[1] - self.times_us[0]) >= contrast.floor_us
        # One-sided, and divided by the look's share. A single process has only the threshold.
        self.p_value = 0.0
        if self.estimate and self.beyond_threshold:
            self.p_value = self.estimate.p_value / contrast.share if contrast.share else math.inf

    def counts_as(self, direction: Verdict) -> bool:
        return self.direction is direction and self.beyond_threshold and self.beyond_floor

    def judge(self, level: float, strict_level: float) -> Judgement:
        """`strict_level` is Bonferroni's, which does not depend on the other contrasts' data."""
        contrast, found = self.contrast, self.estimate
        margin = found.margin(_INTERVAL_TAIL) if found else 0.0
        remark = ""
        if not self.beyond_threshold or self.p_value > level:
            ruled_out = self.difference + margin <= self.slower_limit
            verdict = Verdict.SAME if ruled_out else Verdict.INCONCLUSIVE
        elif self.beyond_floor:
            verdict = self.direction
        else:
            verdict = Verdict.INCONCLUSIVE
            remark = f"under the {format_time(contrast.floor_us)} that this evidence needs"
        processes = len(contrast.baseline_us), len(contrast.candidate_us)
        judgement = Judgement(
            verdict, contrast.evidence, contrast.threshold, *self.times_us, processes, remark=remark
        )
        if found and contrast.share:
            judgement.settled = self._is_settled(found, strict_level, margin)
        judgement.outliers = found.outliers if found else 0
        if contrast.resolution_us is not None:
            judgement.remark = remark or "below the timer's resolution: judged by the difference"
            return judgement
        judgement.change = _fraction(self.difference)
        judgement.detectable = self._detectable(strict_level)
        if found:
            judgement.low = _fraction(self.difference - margin)
            judgement.high = _fraction(self.difference + margin)
        return judgement

    def _is_settled(self, found: Estimate, level: float, margin: float) -> bool:
        if self.difference - margin > self.slower_limit:
            return self.p_value <= level
        return self.difference + found.margin(_SETTLED_TAIL) <= self.slower_limit

    def _detectable(self, level: float) -> float | None:
        contrast, found = self.contrast, self.estimate
        needed = max(contrast.threshold, contrast.floor_us / self.times_us[0])
        if not found:
            return needed
        if not contrast.share:
            return None
        flagged_from = max(math.log1p(needed), found.margin(level * contrast.share))
        return _fraction(flagged_from + found.margin(_MISS_RATE))


def _fraction(log_ratio: float) -> float:
    return math.expm1(min(log_ratio, _MAX_LOG_RATIO))
