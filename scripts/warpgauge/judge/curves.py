"""Judges each workload as a whole: its shipped configuration, and its best."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from warpgauge.judge.deciding import decide
from warpgauge.judge.findings import CurveFinding, FindingKind, Judgement, Reason, Verdict
from warpgauge.judge.interval import Family
from warpgauge.judge.pairing import Pair
from warpgauge.model.configuration import Configuration, Status, Workload
from warpgauge.text import format_time

# (baseline run name, candidate run name) -> judgement, corrected over the whole comparison.
Judgements = Mapping[tuple[str, str], Judgement]

_MILDEST_FIRST = (Verdict.IMPROVEMENT, Verdict.SAME, Verdict.INCONCLUSIVE, Verdict.REGRESSION)


@dataclass
class Curve:
    """One workload that both sides have."""

    pair: Pair
    baseline: Workload
    candidate: Workload

    @cached_property
    def shipped(self) -> tuple[Configuration, Configuration] | None:
        """Each side's choice. A side that marks none is taken to ship what the other does."""
        before, after = self.baseline.shipped, self.candidate.shipped
        if after and not before:
            before = self.pair.baseline.configurations.get(after.name)
        if before and not after:
            after = self.pair.candidate.configurations.get(before.name)
        return (before, after) if before and after and before.measured else None

    def best(self) -> tuple[Configuration, Configuration] | None:
        """The baseline's is taken from what the candidate measured too: the rest is `missing`."""
        names = {each.name for each in self.candidate.measured}
        common = [each for each in self.baseline.measured if each.name in names]
        after = self.candidate.best
        return (min(common, key=lambda each: each.rank), after) if common and after else None


def match_curves(pair: Pair) -> list[Curve]:
    baseline = {each.name: each for each in pair.baseline.workloads()}
    return [
        Curve(pair, baseline[each.name], each)
        for each in pair.candidate.workloads()
        if each.name in baseline
    ]


def judge_curve(curve: Curve, judgements: Judgements, family: Family) -> list[CurveFinding]:
    findings = [_shipped(curve, judgements)]
    best = curve.best()
    if best and len(curve.candidate.measured) > 1:
        findings += [
            _best(curve, *best, judgements, family),
            _best_moved(curve, *best, family),
            _shipped_behind(curve, *best, family),
        ]
    return [finding for finding in findings if finding]


def _shipped(curve: Curve, judgements: Judgements) -> CurveFinding | None:
    if not (shipped := curve.shipped):
        return None
    before, after = shipped
    if after.measured:
        judgement = judgements[before.name, after.name]
        return _across(curve, FindingKind.SHIPPED, before, after, judgement)
    message = f"shipped {_label(after)} does not run: {after.message}"
    place = curve.candidate.name, curve.pair.gpu
    reason = Reason.ERROR if after.status is Status.FAILED else Reason.SKIPPED
    return CurveFinding(FindingKind.SHIPPED, *place, reason, before, after, None, message)


def _best(
    curve: Curve,
    before: Configuration,
    after: Configuration,
    judgements: Judgements,
    family: Family,
) -> CurveFinding:
    # The old best is still on offer, so the best time is no worse than its own verdict. Taking
    # the milder of the two also keeps a lucky minimum from raising an alarm of its own.
    judgement = judgements[before.name, before.name]
    if after.name != before.name:
        across = decide(curve.pair.match(before, after), family, len(curve.candidate.measured))
        if _MILDEST_FIRST.index(across.verdict) <= _MILDEST_FIRST.index(judgement.verdict):
            judgement = across
        else:
            old_best = curve.pair.candidate.configurations[before.name]
            finding = _across(curve, FindingKind.BEST, before, old_best, judgement)
            finding.message += (
                f"; that is the baseline's best, and the candidate's is {_label(after)}"
            )
            return finding
    return _across(curve, FindingKind.BEST, before, after, judgement)


def _best_moved(
    curve: Curve, before: Configuration, best: Configuration, family: Family
) -> CurveFinding | None:
    old_best = curve.pair.candidate.configurations[before.name]
    if not (gap := _clear_gap(curve, best, old_best, family)):
        return None
    message = (
        f"best moved from {_label(old_best)} to {_label(best)}; the old best is {_behind(gap)}"
    )
    return _advice(curve, FindingKind.BEST_MOVED, best, old_best, gap, message)


def _shipped_behind(
    curve: Curve, best_before: Configuration, best: Configuration, family: Family
) -> CurveFinding | None:
    shipped = curve.shipped
    if not shipped or not shipped[1].measured:
        return None
    if not (gap := _clear_gap(curve, best, shipped[1], family)):
        return None
    earlier = decide(curve.pair.match(best_before, shipped[0]), family)
    if not _has_grown(earlier, gap):
        return None
    message = (
        f"shipped {_label(shipped[1])} fell behind the best, {_label(best)}: it is {_behind(gap)}, "
        f"and the baseline's was {_behind(earlier)}"
    )
    return _advice(curve, FindingKind.SHIPPED_BEHIND, best, shipped[1], gap, message)


def _clear_gap(
    curve: Curve, best: Configuration, other: Configuration, family: Family
) -> Judgement | None:
    """How far the candidate's `other` is behind its `best`, if beyond noise and the threshold.

    Only in the time by which they are ranked.
    """
    if other is best:
        return None
    gap = decide(curve.pair.match(best, other), family, len(curve.candidate.measured))
    is_slower = gap.reason in (Reason.SLOWER, Reason.ALWAYS_SLOWER)
    return gap if is_slower and not gap.overruled_by else None


def _has_grown(earlier: Judgement, later: Judgement) -> bool:
    if earlier.change is None or later.change is None:
        return earlier.verdict is not Verdict.REGRESSION
    if earlier.high is not None and later.low is not None and later.low <= earlier.high:
        return False
    return 1 + later.change > (1 + earlier.change) * (1 + later.threshold)


def _across(
    curve: Curve,
    kind: FindingKind,
    before: Configuration,
    after: Configuration,
    judgement: Judgement,
) -> CurveFinding:
    which = _label(after)
    if before.name != after.name:
        which = f"{_label(before)} → {which}, which are two different configurations"
    message = "; ".join(filter(None, [f"{kind.value} {which}", judgement.remark]))
    place = curve.candidate.name, curve.pair.gpu
    return CurveFinding(kind, *place, judgement.reason, before, after, judgement, message)


def _advice(
    curve: Curve,
    kind: FindingKind,
    best: Configuration,
    other: Configuration,
    gap: Judgement,
    message: str,
) -> CurveFinding:
    place = curve.candidate.name, curve.pair.gpu
    return CurveFinding(kind, *place, gap.reason, best, other, gap, message)


def _label(configuration: Configuration) -> str:
    axes = "/".join(f"{axis}:{value}" for axis, value in configuration.tuning.items())
    return axes or configuration.name


def _behind(gap: Judgement) -> str:
    amount = format_time(gap.difference) if gap.change is None else f"{gap.change:.1%}"
    return f"{amount} slower"
