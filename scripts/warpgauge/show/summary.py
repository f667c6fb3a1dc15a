"""The sentences that the terminal, the comment and the report share, as plain text."""

from statistics import median

from warpgauge.errors import ExitCode
from warpgauge.judge.findings import Comparison, FindingKind, Reason, Verdict
from warpgauge.text import counted


def passes(comparison: Comparison) -> bool:
    """What reads slower without proof does not fail a comparison, and does not pass it either."""
    return comparison.exit_code is ExitCode.PASSED and not comparison.reads_slower


def headline(comparison: Comparison) -> str:
    gated = comparison.gated_verdicts
    if comparison.exit_code is ExitCode.BROKEN:
        outcome = "Broken"
    elif passes(comparison):
        outcome = "Passed"
    else:
        outcome = "Regression" if Verdict.REGRESSION in gated else "Inconclusive"
    excused = {Verdict.FAILED, Verdict.MISSING, Verdict.REGRESSION} - gated
    counts = [
        f"{count:,} {verdict.value}" + " (not gated)" * (verdict in excused)
        for verdict, count in comparison.counts.items()
    ]
    for kind in (FindingKind.BEST, FindingKind.SHIPPED):
        slower = sum(
            each.kind is kind and each.verdict is Verdict.REGRESSION
            for each in comparison.curves
            if each.reason is not Reason.COSTS_MORE
        )
        if slower:
            counts.insert(0, f"{counted(slower, f'{kind.value} time')} slower")
    return "; ".join(
        [f"{outcome}: {', '.join(counts) or 'no configurations'}", *comparison.caveats]
    )


def sensitivity(comparison: Comparison) -> list[str]:
    """A sentence on the thresholds and, where rows are inconclusive, on what they could hide."""
    judgements = [each.judgement for each in comparison.verdicts if each.judgement]
    if not judgements:
        return []
    # A tiny part of a command may have any.
    wholes = (each for each in comparison.verdicts if each.baseline and not each.baseline.part)
    thresholds = [each.judgement.threshold for each in wholes if each.judgement]
    thresholds = thresholds or [each.threshold for each in judgements]
    ends = dict.fromkeys(map(format_threshold, (min(thresholds), max(thresholds))))
    sentence = f"The threshold is {' to '.join(ends)}."
    undecided = [
        high
        for each in judgements
        if each.verdict is Verdict.INCONCLUSIVE
        and (high := each.deciding.high) is not None
        and high > each.deciding.threshold
    ]
    if undecided:
        sentence += (
            f" In a typical inconclusive row, a slowdown of {median(undecided):.1%}"
            " is not ruled out."
        )
    return [sentence]


def format_threshold(fraction: float) -> str:
    return f"{round(100 * fraction, 2):g}%"
