"""Tells the reader what qualifies the verdicts."""

from collections import Counter
from collections.abc import Sequence

from warpgauge.formats.warnings import grouped
from warpgauge.judge import limits
from warpgauge.judge.findings import Allowance, ConfigurationVerdict, Evidence, Options
from warpgauge.judge.thresholds import matches
from warpgauge.model.run import Group
from warpgauge.text import counted


def evidence_notes(verdicts: Sequence[ConfigurationVerdict]) -> list[str]:
    judgements = [each.judgement for each in verdicts if each.judgement]
    notes = []
    if weak := sum(each.evidence is Evidence.SINGLE_PROCESS for each in judgements):
        notes.append(
            f"The evidence is weak for {counted(weak, 'configuration')}: with a single process on "
            "a side, the threshold alone decides. Give each side several runs."
        )
    if elsewhere := sum(each.evidence is Evidence.OTHER_CARD for each in judgements):
        notes.append(
            f"The sides ran on different or unknown cards for {counted(elsewhere, 'configuration')}"
            ". Cards of one model differ; warpgauge gate resolves smaller changes."
        )
    if trimmed := sum(each.outliers > 0 for each in judgements):
        notes.append(f"An outlying process was set aside in {counted(trimmed, 'configuration')}.")
    return notes


def allowance_notes(verdicts: Sequence[ConfigurationVerdict]) -> list[str]:
    counts = Counter(
        allowance for each in verdicts if each.judgement for allowance in each.judgement.allowances
    )
    bias = "timing method 1, whose times depend on where a build's buffers happen to lie"
    short = f"{limits.SHORT_PLACEMENT_BIAS:.0%} for kernels under {limits.SHORT_KERNEL_US:g} µs"
    long = f"{limits.LONG_PLACEMENT_BIAS:.0%}"
    remedy = "Measure both sides with this version of warpgauge to resolve smaller changes."
    notes = []
    if counts[Allowance.METHOD]:
        notes.append(
            f"One side was measured by {bias}. The threshold is therefore at least {short}, and "
            f"{long} for longer ones. {remedy}"
        )
    if counts[Allowance.PLACEMENT] or counts[Allowance.PLACEMENT_IGNORED]:
        effect = (
            f"The default threshold is therefore {short}, and in longer ones a change of up to "
            f"{long} may come from that alone."
            if counts[Allowance.PLACEMENT]
            else f"That alone can change a time by up to {long}, or {short}."
        )
        notes.append(f"Both sides were measured by {bias}. {effect} {remedy}")
    if mixed := counts[Allowance.TIMER]:
        notes.append(
            f"The sides used different timers for {counted(mixed, 'configuration')}, so the "
            f"threshold is {limits.TIMER_OFFSET_US:g} µs wider there."
        )
    return notes


def same_binary_notes(baseline: Group, candidate: Group) -> list[str]:
    hashes = {str(run.context.get("binary_hash") or "") for run in baseline.runs + candidate.runs}
    if len(hashes) > 1 or "" in hashes or not baseline.runs:
        return []
    return ["Both sides are the same binary. If you changed the code, check the paths and rebuild."]


def unused_pattern_notes(verdicts: Sequence[ConfigurationVerdict], options: Options) -> list[str]:
    configurations = [found for each in verdicts if (found := each.candidate or each.baseline)]
    return [
        f"The threshold pattern {pattern} matches nothing."
        for pattern in options.thresholds.patterns
        if not any(matches(pattern, configuration) for configuration in configurations)
    ]


def run_warnings(group: Group, side: str) -> list[str]:
    warnings = (t for run in group.runs if run.native for t in run.context.get("warnings") or [])
    return [f"The {side} run warned: {warning}" for warning in grouped(warnings)]
