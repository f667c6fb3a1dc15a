"""Tells the reader what qualifies the verdicts."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from warpgauge.formats.warnings import grouped, wording_of
from warpgauge.judge import tolerance
from warpgauge.judge.accepted import AcceptedCost
from warpgauge.judge.completeness import incomplete_runs, lost_shards, share_of_suite
from warpgauge.judge.findings import (
    Allowance,
    Comparison,
    ConfigurationVerdict,
    Evidence,
    Options,
)
from warpgauge.judge.pairing import Pair
from warpgauge.judge.thresholds import matches
from warpgauge.model.configuration import Configuration
from warpgauge.model.metric import METRICS, OUTPUTS
from warpgauge.model.run import Group
from warpgauge.text import counted, format_change, some_of

_SAME_BINARY = (
    "Both sides are the same binary. If you changed the code, check the paths and rebuild."
)
_NOTABLE_OFFSET_US = 0.02


def annotate(comparison: Comparison, baseline: Sequence[Group], pairs: Sequence[Pair]) -> None:
    problems, options = comparison.problems, comparison.options
    notes = _accepted_notes(comparison)
    # A shard's workloads may all be new. Whatever judges all the shards still needs a pair.
    is_shard = not options.expect_all_shards and share_of_suite([p.candidate for p in pairs]) < 1
    if is_shard and not any(all(each.sides) for each in comparison.verdicts):
        comparison.caveats.append("nothing to compare in this shard")
    elif not any(each.judgement for each in comparison.findings):
        problems.append("Nothing was compared: no configuration has a time on both sides.")
    notes += _row_warnings(comparison.verdicts) + _evidence_notes(comparison.verdicts)
    notes += _allowance_notes(comparison.verdicts)
    notes += _unused_pattern_notes(comparison.verdicts, options)
    for pair in pairs:
        notes += _pair_notes(pair)
        for side, group in (("baseline", pair.baseline), ("candidate", pair.candidate)):
            problems += incomplete_runs(group, side)
            if options.expect_all_shards:
                problems += lost_shards(group, side)
            notes += run_warnings(group, side) + group.notes
    used = {pair.baseline.gpu_name for pair in pairs}
    comparison.absent_gpus = [group.label for group in baseline if group.gpu_name not in used]
    for label in comparison.absent_gpus:
        comparison.caveats.append(f"not measured on {label}")
        (problems if options.require_all_gpus else notes).append(
            f"The baseline for {label} was not used: the candidate did not run there."
        )
    comparison.notes = list(dict.fromkeys(notes))


def run_warnings(group: Group, side: str) -> list[str]:
    warnings = (text for run in group.runs for text in run.warnings)
    return [f"The {side} run warned: {warning}" for warning in grouped(warnings)]


def _row_warnings(verdicts: Sequence[ConfigurationVerdict]) -> list[str]:
    """A row shows its own, but a row that is the same may not be shown."""
    by_wording = defaultdict(list)
    for each in verdicts:
        for text in each.warnings:
            by_wording[wording_of(text)].append((each.name.removesuffix("/manual_time"), text))
    return [
        f"Warning for {some_of(list(dict(found)), 1)}: {found[0][1]}."
        for found in by_wording.values()
    ]


def _accepted_notes(comparison: Comparison) -> list[str]:
    """Also counts them for the headline."""
    names = defaultdict(list)
    for each in comparison.findings:
        if each.judgement and not comparison.fails_on(each) and (after := each.sides[1]):
            for cost in each.judgement.accepted:
                names[cost].append(after.short_name)
    if names:
        comparison.caveats.append(counted(len(names), "accepted cost"))
    notes = []
    for cost in comparison.options.thresholds.accepted:
        named = [v for v in comparison.verdicts if v.baseline and matches(cost.pattern, v.baseline)]
        starts = [start for each in named for start in _starting_values(cost, each)]
        if cost in names:
            why = f" ({cost.why})" * bool(cost.why)
            notes.append(f"Accepted for {some_of(list(dict.fromkeys(names[cost])))}: {cost}{why}.")
        elif starts and not any(map(cost.starts_from, starts)):
            notes.append(
                f"The accepted cost of {cost.pattern}, {cost}, does not start from this baseline, "
                f"whose {cost.metric.label} is {cost.metric.unit.format(starts[0])}. "
                "Once it is merged, it can be removed."
            )
    return notes


def _starting_values(cost: AcceptedCost, verdict: ConfigurationVerdict) -> list[float]:
    if not (baseline := verdict.baseline):
        return []
    if cost.metric is OUTPUTS:
        return [d.root_mean_square for each in baseline.measurements for d in each.outputs]
    return [value for each in METRICS if cost.covers(each) for value in baseline.values_of(each)]


def _pair_notes(pair: Pair) -> list[str]:
    before, after = pair.baseline, pair.candidate
    if not before.runs:
        return [f"{after.label} has no baseline."]
    notes = [
        f"On unchanged kernels that are {'' if is_memory_bound else 'not '}memory-bound, the "
        f"candidate's {after.label} reads {format_change(math.expm1(card.change))} against the "
        "baseline's. That is taken out of such kernels' changes."
        for is_memory_bound, card in sorted(pair.cards.measured.items(), reverse=True)
    ]
    if abs(offset_us := pair.cards.offset_us) >= _NOTABLE_OFFSET_US:
        notes.append(
            f"Short unchanged kernels read {offset_us:+.2f} µs against the baseline's card. That "
            "is taken out of every change."
        )
    if before.gpu_name and after.gpu_name and before.gpu_name != after.gpu_name:
        notes.append(f"The baseline ran on {before.label}, the candidate on {after.label}.")
    if _is_same_build(before, after):
        notes.append(_SAME_BINARY)
    return notes


def _is_same_build(before: Group, after: Group) -> bool:
    """A program's own hash leaves out its libraries, whose kernels a trace does see."""
    builds = {run.build for run in before.runs + after.runs}
    common = before.configurations.keys() & after.configurations.keys()
    pairs = ((before.configurations[name], after.configurations[name]) for name in common)
    is_same_code = not any(has_other_code(*each) for each in pairs)
    return len(builds) == 1 and None not in builds and is_same_code


def has_other_code(before: Configuration, after: Configuration) -> bool:
    old, new = _fingerprints(before), _fingerprints(after)
    return bool(old and new and old != new)


def withdraw_same_binary(comparison: Comparison) -> None:
    """For a gate, which sees what the programs loaded only after its verdicts."""
    comparison.notes[:] = [each for each in comparison.notes if each != _SAME_BINARY]


def _fingerprints(configuration: Configuration) -> set[str | None]:
    return {each.kernel.fingerprint for each in configuration.operations or () if each.kernel}


def _evidence_notes(verdicts: Sequence[ConfigurationVerdict]) -> list[str]:
    judgements = [each.judgement for each in verdicts if each.judgement]
    timed = [each.candidate for each in verdicts if each.judgement and each.candidate]
    is_gate = any(each.measurements[0].round for each in timed)
    notes = []
    if weak := sum(each.evidence is Evidence.SINGLE_PROCESS for each in judgements):
        notes.append(
            f"The evidence is weak for {counted(weak, 'configuration')}: with a single process on "
            "a side, the threshold alone decides. Give each side several runs."
        )
    # A gate's sides ran on one machine, even where no card is named.
    if elsewhere := sum(
        each.judgement.evidence is Evidence.OTHER_CARD
        and not (each.gpu is None and each.candidate.measurements[0].round)
        for each in verdicts
        if each.judgement and each.candidate
    ):
        remedy = "one card for both" if is_gate else "warpgauge gate"
        notes.append(
            f"The sides ran on different or unknown cards for {counted(elsewhere, 'configuration')}"
            f". Cards of one model differ; {remedy} resolves smaller changes."
        )
    if trimmed := sum(each.outliers > 0 for each in judgements):
        notes.append(f"A stray process was set aside in {counted(trimmed, 'configuration')}.")
    return notes


def _allowance_notes(verdicts: Sequence[ConfigurationVerdict]) -> list[str]:
    counts = Counter(
        allowance for each in verdicts if each.judgement for allowance in each.judgement.allowances
    )
    bias = "timing method 1, whose times depend on where a build's buffers happen to lie"
    short = (
        f"{tolerance.SHORT_PLACEMENT_BIAS:.0%} for kernels under {tolerance.SHORT_KERNEL_US:g} µs"
    )
    long = f"{tolerance.LONG_PLACEMENT_BIAS:.0%}"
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
            f"threshold is {tolerance.TIMER_OFFSET_US:g} µs wider there."
        )
    return notes


def _unused_pattern_notes(verdicts: Sequence[ConfigurationVerdict], options: Options) -> list[str]:
    configurations = [found for each in verdicts if (found := each.candidate or each.baseline)]
    of_tolerances = (each.pattern for each in options.thresholds.tolerances if each.pattern)
    return [
        f"The threshold pattern {pattern} matches nothing."
        for pattern in [*options.thresholds.patterns, *of_tolerances]
        if not any(matches(pattern, configuration) for configuration in configurations)
    ]
