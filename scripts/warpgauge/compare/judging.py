"""Turns pairs of samples into verdicts, with one false-alarm rate for all of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from warpgauge.compare.estimation import Estimate, estimate, holm, mean
from warpgauge.compare.model import Evidence, Judgement, Verdict
from warpgauge.text import format_time

# The chance that unchanged code shows any significant slowdown, over the whole comparison.
FALSE_ALARM_RATE = 0.01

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


def judge_family(contrasts: Sequence[Contrast]) -> list[Judgement]:
    """Corrects over all the contrasts by Holm's method, in each direction."""
    estimates = [_estimate(contrast) for contrast in contrasts]
    tested = [index for index, each in enumerate(estimates) if each]
    p_values = [_p_values(contrasts[index], estimates[index]) for index in tested]
    slower = {tested[i] for i in holm([p for p, _ in p_values], FALSE_ALARM_RATE)}
    faster = {tested[i] for i in holm([p for _, p in p_values], FALSE_ALARM_RATE)}
    return [
        _judge(contrast, estimates[index], len(tested), index in slower or index in faster)
        for index, contrast in enumerate(contrasts)
    ]


def judge_selected(contrast: Contrast, choices: int) -> Judgement:
    """Judges a contrast that the data picked among `choices`, by Bonferroni's correction."""
    found = _estimate(contrast)
    significant = min(_p_values(contrast, found)) * choices <= FALSE_ALARM_RATE
    return _judge(contrast, found, choices, significant)


def _scaled(contrast: Contrast, times_us: Sequence[float]) -> Sequence[float]:
    return times_us if contrast.resolution_us is not None else list(map(math.log, times_us))


def _estimate(contrast: Contrast) -> Estimate | None:
    if contrast.evidence is Evidence.SINGLE_PROCESS:
        return None
    return estimate(
        _scaled(contrast, contrast.baseline_us),
        _scaled(contrast, contrast.candidate_us),
        outlier_floor=contrast.resolution_us or _OUTLIER_FLOOR,
    )


def _p_values(contrast: Contrast, found: Estimate | None) -> tuple[float, float]:
    """For slower and for faster, each divided by the look's share."""
    if found is None or contrast.share == 0:
        return math.inf, math.inf
    p_slower = found.p_greater
    return p_slower / contrast.share, (1 - p_slower) / contrast.share


def _judge(
    contrast: Contrast, found: Estimate | None, family_size: int, significant: bool
) -> Judgement:
    # `first`, `second` and the limits are logarithms, or microseconds below the resolution.
    if found:
        first, second = found.first_mean, found.second_mean
    else:
        first = mean(_scaled(contrast, contrast.baseline_us))
        second = mean(_scaled(contrast, contrast.candidate_us))
    if contrast.resolution_us is None:
        times_us = math.exp(first), math.exp(second)
        slower_limit = math.log1p(contrast.threshold)
        faster_limit = math.log1p(-contrast.threshold) if contrast.threshold < 1 else -math.inf
    else:
        times_us = first, second
        slower_limit = max(contrast.resolution_us, contrast.threshold * first)
        faster_limit = -slower_limit
    difference = second - first
    margin = found.margin(_INTERVAL_TAIL) if found else 0.0

    if (significant or not found) and not faster_limit <= difference <= slower_limit:
        verdict = Verdict.REGRESSION if difference > 0 else Verdict.IMPROVEMENT
    else:
        verdict = Verdict.SAME if difference + margin <= slower_limit else Verdict.INCONCLUSIVE
    processes = len(contrast.baseline_us), len(contrast.candidate_us)
    judgement = Judgement(verdict, contrast.evidence, contrast.threshold, *times_us, processes)

    level = FALSE_ALARM_RATE * contrast.share / max(family_size, 1)
    if found and level > 0:
        judgement.outliers = found.outliers
        # Holm's verdict can be undone by other configurations' later data; Bonferroni's cannot.
        clearly_slower = difference > max(found.margin(level), slower_limit + margin)
        ruled_out = difference + found.margin(_SETTLED_TAIL) <= slower_limit
        judgement.settled = clearly_slower or ruled_out
    if contrast.resolution_us is None:
        judgement.change = _fraction(difference)
        judgement.detectable = _detectable(contrast, found, level, judgement.baseline_us)
        if found:
            judgement.low = _fraction(difference - margin)
            judgement.high = _fraction(difference + margin)
    else:
        judgement.remark = "below the timer's resolution: judged by the difference"
    is_change = verdict in (Verdict.REGRESSION, Verdict.IMPROVEMENT)
    if is_change and abs(judgement.difference_us) < contrast.floor_us:
        judgement.verdict = Verdict.INCONCLUSIVE
        judgement.remark = f"under the {format_time(contrast.floor_us)} that this evidence needs"
    return judgement


def _detectable(
    contrast: Contrast, found: Estimate | None, level: float, baseline_us: float
) -> float | None:
    needed = max(contrast.threshold, contrast.floor_us / baseline_us)
    if not found:
        return needed
    if level == 0:
        return None
    return _fraction(max(math.log1p(needed), found.margin(level)) + found.margin(_MISS_RATE))


def _fraction(log_ratio: float) -> float:
    return math.expm1(min(log_ratio, _MAX_LOG_RATIO))
