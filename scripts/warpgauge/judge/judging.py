"""Turns pairs of samples into verdicts, with one false-alarm rate for all of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from warpgauge.judge.correction import shared_level, step_up_level
from warpgauge.judge.estimation import Estimate, Imbalance, Sample
from warpgauge.judge.findings import Allowance, Evidence, Judgement, Verdict
from warpgauge.text import format_time

# The chance that unchanged code shows any significant slowdown, over the whole comparison. The
# promise is 1%: the rest is room for the mean times, and for noise that is not quite normal.
FALSE_ALARM_RATE = 0.007
# What decides between one process and another.
SINGLE_PROCESS_THRESHOLD = 0.05
# Other work on the card, or a kernel's slower state, can meet a few processes of just one side by
# luck, but hardly this many.
SETTLED_FROM_PROCESSES = 5

_INTERVAL_TAIL = 0.05
_MISS_RATE = 0.2
# A gate looks many times, so it stops on stricter bounds than the interval that it reports.
_SETTLED_TAIL = 0.01
# A process within this fraction of the others is never called an outlier.
_OUTLIER_FLOOR = 0.01
# With n processes a side, a gap between the sides of this many deviations over n is beyond luck.
_GAP_DEVIATIONS = 10
# Noisier times than this say more about the kernel than about the measurement.
_MAX_DEVIATION = 0.08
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
    # A regression needs its whole interval beyond the threshold. Builds can differ by a little less
    # than a narrow threshold, and noise alone then carries the estimate over it.
    whole_interval: bool = False
    # The timer's own noise can leave a smaller gap between the sides' processes.
    min_gap_us: float = 0.0
    # Why the threshold is wider than it would be.
    allowances: tuple[Allowance, ...] = ()
    # The sides were timed so differently that equal times would not show equal kernels.
    unlike: bool = False
    # What the reader should know of the samples, such as processes that were left out.
    remark: str = ""
    # Each process's mean launch, where both sides recorded it.
    means_us: tuple[Sequence[float], Sequence[float]] | None = None


def judge_family(contrasts: Sequence[Contrast], step_up: bool) -> list[Judgement]:
    """Corrects over all the contrasts, in each direction.

    With `step_up`, each change that is found lowers the bar for the others. That keeps the
    false-alarm rate only where any one regression fails the comparison.
    """
    pairs = [(contrast, _samples(contrast)) for contrast in contrasts]
    imbalance = Imbalance.of(
        [samples for each, samples in pairs if each.evidence is not Evidence.SINGLE_PROCESS]
    )
    tests = [_Test(*pair, imbalance) for pair in pairs]
    family = [test for test in tests if test.estimate]
    chances = [test.chance for test in family]
    strict = shared_level(chances, FALSE_ALARM_RATE)
    levels = dict.fromkeys((Verdict.REGRESSION, Verdict.IMPROVEMENT), strict)
    if step_up:
        for direction in levels:
            # A change too small to count must not lower the bar.
            p_values = [test.p_value for test in family if test.counts_as(direction)]
            levels[direction] = step_up_level(p_values, chances, FALSE_ALARM_RATE)
    # The upper quartile, since a row of two processes can look quiet by luck.
    deviations = sorted(test.deviation for test in family) or [0.0]
    usual_deviation = deviations[3 * (len(deviations) - 1) // 4]
    return [test.judge(levels[test.direction], strict, usual_deviation) for test in tests]


def judge_selected(contrast: Contrast, choices: int) -> Judgement:
    """Judges a contrast that the data picked among `choices`, by Bonferroni's correction."""
    level, test = FALSE_ALARM_RATE / choices, _Test(contrast, _samples(contrast), Imbalance())
    return test.judge(level, level, test.deviation)


def _samples(contrast: Contrast) -> tuple[Sample, Sample]:
    first, second = contrast.baseline_us, contrast.candidate_us
    if contrast.resolution_us is None:
        first, second = list(map(math.log, first)), list(map(math.log, second))
    return Sample.of(first), Sample.of(second)


class _Test:
    """One contrast. Differences and limits are of logarithms, or in µs below the resolution."""

    def __init__(
        self, contrast: Contrast, samples: tuple[Sample, Sample], imbalance: Imbalance
    ) -> None:
        self.contrast = contrast
        self.estimate = None
        if contrast.evidence is not Evidence.SINGLE_PROCESS:
            self.estimate = Estimate(*samples, contrast.resolution_us or _OUTLIER_FLOOR, imbalance)
            samples = self.estimate.first, self.estimate.second
        first, second = samples[0].mean, samples[1].mean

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
            is_too_near = 0 < self.difference <= self.slower_limit + self._clearance
            may_count = contrast.share and not is_too_near
            self.p_value = self.estimate.p_value / contrast.share if may_count else math.inf

    @property
    def _clearance(self) -> float:
        """How far beyond the threshold a slowdown must read."""
        found = self.estimate
        return found.margin(_INTERVAL_TAIL) if found and self.contrast.whole_interval else 0.0

    @property
    def chance(self) -> float:
        """Of crossing the threshold by luck, divided by the look's share as the p-value is."""
        if not self.estimate or not self.contrast.share:
            return 0.0
        return self.estimate.chance_beyond(self.slower_limit) / self.contrast.share

    @property
    def deviation(self) -> float:
        """Between the processes of the noisier side."""
        found = self.estimate
        return max(found.first.deviation, found.second.deviation) if found else 0.0

    def counts_as(self, direction: Verdict) -> bool:
        return self.direction is direction and self.beyond_threshold and self.beyond_floor

    def judge(self, level: float, strict_level: float, usual_deviation: float) -> Judgement:
        """`strict_level` does not depend on which other contrasts changed."""
        contrast, found = self.contrast, self.estimate
        margin = found.margin(_INTERVAL_TAIL) if found else 0.0
        apart = self.beyond_threshold and self._lies_apart(usual_deviation)
        remarks = [contrast.remark]
        if not self.beyond_threshold or (self.p_value > level and not apart):
            ruled_out = self.difference + margin <= self.slower_limit and not contrast.unlike
            verdict = Verdict.SAME if ruled_out else Verdict.INCONCLUSIVE
        elif self.beyond_floor:
            verdict = self.direction
        else:
            verdict = Verdict.INCONCLUSIVE
            remarks.append(f"under the {format_time(contrast.floor_us)} that this evidence needs")
        processes = len(contrast.baseline_us), len(contrast.candidate_us)
        judgement = Judgement(
            verdict, contrast.evidence, contrast.threshold, *self.times_us, processes
        )
        judgement.allowances = contrast.allowances
        if found:
            judgement.outliers = found.outliers
            is_clear = self._is_settled(found, strict_level, margin)
            if min(processes) >= SETTLED_FROM_PROCESSES:
                judgement.settled = is_clear or apart
            else:
                judgement.settled = is_clear and verdict is not Verdict.REGRESSION
        if contrast.resolution_us is not None:
            remarks.append("below the timer's resolution: judged by the difference")
        else:
            judgement.change = _fraction(self.difference)
            judgement.detectable = self._detectable(strict_level)
            if found:
                judgement.low = _fraction(self.difference - margin)
                judgement.high = _fraction(self.difference + margin)
        judgement.remark = "; ".join(filter(None, remarks))
        return judgement

    def _lies_apart(self, usual_deviation: float) -> bool:
        """Whether every process of one side is far slower than every process of the other.

        Any two of them would be flagged as single processes, so all of them must be. The t test
        can miss it: two processes say little of the noise, and erratic slowdowns inflate it.
        """
        if not (found := self.estimate):
            return False
        faster, slower = found.first, found.second
        if self.direction is Verdict.IMPROVEMENT:
            faster, slower = slower, faster
        low, high = max(faster.values), min(slower.values)
        if high - low <= self.slower_limit or self.contrast.resolution_us is not None:
            return high - low > self.slower_limit
        deviation = min(max(faster.deviation, usual_deviation), _MAX_DEVIATION)
        luck = _GAP_DEVIATIONS * deviation / min(len(faster.values), len(slower.values))
        return (
            high - low > max(luck, math.log1p(SINGLE_PROCESS_THRESHOLD))
            and math.exp(high) - math.exp(low) > self.contrast.min_gap_us
        )

    def _is_settled(self, found: Estimate, level: float, margin: float) -> bool:
        if not self.contrast.share:
            return False
        if self.contrast.unlike and not self.beyond_floor:
            return True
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
        flagged_from = max(
            math.log1p(needed),
            self.slower_limit + self._clearance,
            found.significant_from(level * contrast.share),
        )
        return _fraction(flagged_from + found.margin(_MISS_RATE))


def _fraction(log_ratio: float) -> float:
    return math.expm1(min(log_ratio, _MAX_LOG_RATIO))
