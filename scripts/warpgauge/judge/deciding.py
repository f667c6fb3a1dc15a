"""Turns the intervals of two configurations' metrics into one verdict, with its reason."""

import math

from warpgauge.judge.findings import Evidence, Judgement, Reason, Verdict
from warpgauge.judge.interval import Contrast, Family, fixed_margin, margin
from warpgauge.judge.pairing import Match
from warpgauge.judge.tolerance import HOST_DELAY_US
from warpgauge.model.configuration import Configuration
from warpgauge.model.metric import MEAN_TIME
from warpgauge.text import format_change

# A gate looks after every round, so it stops early only on far more than a verdict needs
# (Haybittle and Peto). Its verdicts then need no correction for the looks.
_SETTLED_SHARE_OF_LEVEL = 0.05
_SETTLED_TAIL = 0.02
_MISS_RATE = 0.2
_MAX_LOG_RATIO = 700.0  # exp() overflows just above.


def decide(match: Match, family: Family, choices: int = 1) -> Judgement:
    """`choices` is the number of matches among which the data picked this one."""
    time, *others = match.contrasts
    judgement = _judge(time, match, family, family.level / choices)
    for contrast in others:
        if contrast.metric.is_cost and abs(contrast.change) > contrast.limit:
            _add_cost(judgement, _judge(contrast, match, family, family.level / choices))
        # Another time has a say only where it reads slower and the first does not explain that.
        elif contrast.change > contrast.limit and judgement.verdict is not Verdict.REGRESSION:
            other = _judge(contrast, match, family, family.level / choices)
            if other.verdict is Verdict.REGRESSION or contrast.change - time.change > time.limit:
                _overrule(judgement, other)
    if time.metric.per_launch:
        judgement.add_remark(f"the {time.metric.label}, since their number varies")
    judgement.accepted = match.accepted
    if match.accepted and judgement.reason is Reason.WITHIN_THRESHOLD:
        judgement.reason = Reason.ACCEPTED
    _heed_methods(judgement, match)
    return judgement


def _judge(contrast: Contrast, match: Match, family: Family, level: float) -> Judgement:
    change, limit = contrast.change, contrast.limit
    errors = family.errors(contrast) if contrast.noise else []
    reach = margin(errors)
    assumed_us = 0 if contrast.metric.is_cost else match.assumed_noise_us
    assumed = math.log1p(assumed_us / (contrast.values[0] + contrast.resolution))
    luck = margin(errors, level) if errors else assumed

    if abs(change) - reach > limit and abs(change) > luck:
        reason = Reason.SLOWER if change > 0 else Reason.FASTER
    elif contrast.lies_apart:
        reason = Reason.ALWAYS_SLOWER if change > 0 else Reason.ALWAYS_FASTER
    elif change + reach <= limit:
        reason = Reason.WITHIN_THRESHOLD
    else:
        reason = Reason.READS_SLOWER if change > limit else Reason.NOISY

    processes = len(match.before.measurements), len(match.after.measurements)
    judgement = Judgement(
        reason, contrast.metric, match.evidence, contrast.threshold, *contrast.values, processes
    )
    judgement.outliers, judgement.allowances = contrast.strays, match.allowances
    if contrast.metric.is_exact:
        before, after = map(round, contrast.values)
        judgement.baseline, judgement.candidate, judgement.settled = before, after, True
        judgement.change = after / before - 1 if before else None
        judgement.threshold = contrast.threshold if before else 0
    elif contrast.resolution:
        judgement.add_remark("below the timer's resolution: judged by the difference")
    else:
        judgement.change = _fraction(change)
        judgement.detectable = _fraction(max(limit + reach, luck) + margin(errors, _MISS_RATE))
        if match.evidence is not Evidence.SINGLE_PROCESS:
            judgement.low, judgement.high = _fraction(change - reach), _fraction(change + reach)
    if not errors:
        return judgement
    if reason.verdict is Verdict.REGRESSION:
        strict = margin(errors, level * _SETTLED_SHARE_OF_LEVEL)
        judgement.settled = contrast.lies_apart or change > strict
    else:
        judgement.settled = change + margin(errors, _SETTLED_TAIL) <= limit
    # Once the processes add under a tenth to the interval, more of them cannot decide.
    judgement.settled |= reach < 1.1 * fixed_margin(contrast)
    return judgement


def _add_cost(time: Judgement, cost: Judgement) -> None:
    """A cost that rose fails the row, and one that fell excuses nothing."""
    leaves_row_open = cost.reason is Reason.READS_SLOWER and time.verdict is not Verdict.REGRESSION
    if cost.verdict not in (Verdict.REGRESSION, Verdict.IMPROVEMENT) and not leaves_row_open:
        return
    if cost.verdict is Verdict.REGRESSION:
        cost.reason = Reason.COSTS_MORE
    time.costs.append(cost)
    time.add_remark(_movement(cost))
    if cost.verdict is not Verdict.IMPROVEMENT and time.verdict is not Verdict.REGRESSION:
        time.reason, time.overruled_by = cost.reason, cost
        time.settled = cost.settled and (time.settled or cost.verdict is Verdict.REGRESSION)


def _movement(judgement: Judgement) -> str:
    values = judgement.baseline, judgement.candidate
    before, after = map(judgement.metric.unit.format, values)
    change = "" if judgement.change is None else f" ({format_change(judgement.change)})"
    way = "rose" if judgement.difference > 0 else "fell"
    return f"the {judgement.metric.label} {way} from {before} to {after}{change}"


def _overrule(time: Judgement, other: Judgement) -> None:
    time.reason, time.settled, time.overruled_by = other.reason, other.settled, other
    rise = _movement(other)
    if other.metric is MEAN_TIME:
        slow = "launches stall" if time.verdict is Verdict.REGRESSION else "launches may stall"
        what = "processes are slow" if _is_of_processes(time) else slow
        rise = f"some {what}: {rise}, and the typical time does not show it"
    time.add_remark(rise)


def _is_of_processes(time: Judgement) -> bool:
    """Whether the processes differ by enough to explain the mean's rise."""
    assert time.overruled_by
    return time.outliers > 0 or (time.high or 0) > (time.overruled_by.change or math.inf)


def _heed_methods(judgement: Judgement, match: Match) -> None:
    """Waiting for the host is a cost, and a time that includes waiting may hide a slowdown."""
    before, after = match.before, match.after
    for side, each in (("baseline", before), ("candidate", after)):
        if each.left_out:
            count, how = len(each.left_out), each.left_out[0].method
            judgement.add_remark(
                f"left out {count} of the {side}'s {count + len(each.measurements)} processes, "
                + (
                    "which ran unheld"
                    if how.unheld
                    else f"which were held and timed by {how.timer}"
                )
            )
    if judgement.verdict is not Verdict.REGRESSION:
        if _is_contended(before) and not _is_contended(after):
            judgement.reason, judgement.settled = Reason.BASELINE_CONTENDED, False
        was_freed = before.method.unheld and not after.method.unheld
        if was_freed and -judgement.difference < HOST_DELAY_US:
            judgement.reason, judgement.settled = Reason.BASELINE_BLOCKED_HOST, True
    if after.method.unheld and not before.method.unheld and not match.may_block:
        judgement.reason, judgement.settled = Reason.BLOCKS_HOST, True
        judgement.add_remark(
            "the candidate blocks the host, so its time is unheld and includes the host's delays"
        )


def _is_contended(configuration: Configuration) -> bool:
    processes = configuration.measurements
    return 2 * sum(each.contended for each in processes) > len(processes)


def _fraction(log_ratio: float) -> float:
    return math.expm1(min(log_ratio, _MAX_LOG_RATIO))
