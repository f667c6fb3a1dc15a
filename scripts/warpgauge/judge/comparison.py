"""Puts a comparison together: pairs the sides, judges every configuration, then every curve."""

import math
from collections.abc import Sequence

from warpgauge.errors import WarpgaugeError
from warpgauge.explain.causes import find_causes
from warpgauge.judge import notes as notes_on
from warpgauge.judge.completeness import incomplete_runs, lost_shards
from warpgauge.judge.curves import Curve, Judgements, judge_curve, match_curves
from warpgauge.judge.findings import (
    Comparison,
    ConfigurationVerdict,
    CurveFinding,
    Finding,
    Judgement,
    Options,
    Verdict,
)
from warpgauge.judge.judging import Contrast, judge_family
from warpgauge.judge.pairing import Pair, match_groups
from warpgauge.judge.stalls import judge_stalls
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.run import Group

_SEVERITY = {verdict: rank for rank, verdict in enumerate(Verdict)}


def compare(
    baseline: Sequence[Group], candidate: Sequence[Group], options: Options | None = None
) -> Comparison:
    """Raises WarpgaugeError when the sides cannot be compared at all."""
    options = options or Options()
    matched = match_groups(baseline, candidate, options.any_gpu)
    pairs = [Pair(*groups, options) for groups in matched]
    curves = [match_curves(pair) for pair in pairs]
    contrasts = [_contrasts(*each) for each in zip(pairs, curves, strict=True)]
    # One family over every GPU: the exit code is one decision.
    every_contrast = [each for by_names in contrasts for each in by_names.values()]
    if every_contrast and all(each.unlike for each in every_contrast):
        paths = [side[0].runs[0].path for side in (baseline, candidate)]
        raise WarpgaugeError(
            f"different timing methods cannot be compared: every time is held in one of {paths[0]} "
            f"and {paths[1]}, and unheld in the other; is CUDA_LAUNCH_BLOCKING set?"
        )
    every_judgement = judge_family(every_contrast, step_up=not options.shipped_only)
    judge_stalls(every_contrast, every_judgement)
    family = iter(every_judgement)

    comparison = Comparison(options, [], [], [], [])
    for pair, its_curves, its_contrasts in zip(pairs, curves, contrasts, strict=True):
        judgements = {names: next(family) for names in its_contrasts}
        verdicts = _verdicts(pair, judgements, options)
        findings = [each for curve in its_curves for each in judge_curve(curve, judgements)]
        if options.shipped_only:
            _gate_shipped_only(verdicts, its_curves, findings)
        comparison.verdicts += verdicts
        comparison.curves += findings
        comparison.candidate_runs |= {
            (pair.gpu, name): origin.run for name, origin in pair.candidate.origins.items()
        }
    comparison.verdicts.sort(key=_worst_first)
    comparison.curves.sort(key=_worst_first)
    _annotate(comparison, baseline, matched)
    return comparison


def _contrasts(pair: Pair, curves: list[Curve]) -> dict[tuple[str, str], Contrast]:
    """Every configuration that both sides measured, and each pair of shipped ones."""
    baseline = pair.baseline.group.configurations
    candidate = pair.candidate.group.configurations
    compared = [(baseline[name], each) for name, each in candidate.items() if name in baseline]
    compared += [curve.shipped for curve in curves if curve.shipped]
    return {
        (before.name, after.name): pair.across(before, after)
        for before, after in compared
        if before.measured
        and after.measurements
        and (after.measured or after.name in pair.failed_before)
    }


def _verdicts(pair: Pair, judgements: Judgements, options: Options) -> list[ConfigurationVerdict]:
    baseline = pair.baseline.group.configurations
    candidate = pair.candidate.group.configurations
    verdicts = []
    for name in candidate | baseline:
        before, after = baseline.get(name), candidate.get(name)
        judgement = judgements.get((name, name))
        # Where both sides fail now and then, that is no news, but a slowdown still is.
        if (
            before
            and after
            and judgement
            and (after.measured or judgement.verdict is Verdict.REGRESSION)
        ):
            verdict = ConfigurationVerdict(
                name, pair.gpu, judgement.verdict, before, after, judgement, judgement.remark
            )
            _require_check(verdict, pair.resolution_us, options.allow_missing)
            if verdict.verdict is not Verdict.SAME:
                verdict.causes = find_causes(pair, before, after, judgement)
            verdicts.append(verdict)
        elif outcome := _unmeasured_outcome(before, after, name in pair.failed_before, options):
            kind, message, gated = outcome
            verdicts.append(
                ConfigurationVerdict(
                    name, pair.gpu, kind, before, after, None, message, gated=gated
                )
            )
    return verdicts


def _require_check(verdict: ConfigurationVerdict, resolution_us: float, allowed: bool) -> None:
    """A time proves nothing about a kernel that may have stopped doing its work."""
    before, after, judgement = verdict.baseline, verdict.candidate, verdict.judgement
    assert before and after and judgement
    if after.details.get("verification") == "passed":
        return
    if after.below_resolution and -judgement.difference_us > resolution_us:
        verdict.verdict = Verdict.FAILED
        verdict.message = "the time fell below the timer's resolution, and no output is checked"
    elif before.details.get("verification") == "passed":
        removed = "the baseline checks its output, and the candidate does not"
        verdict.message = "; ".join(filter(None, [removed, verdict.message]))
        if not allowed:
            verdict.verdict = Verdict.MISSING


def _unmeasured_outcome(
    before: Configuration | None, after: Configuration | None, failed_before: bool, options: Options
) -> tuple[Verdict, str, bool] | None:
    """The verdict, its message and whether it is gated, when a side has no time."""
    if after and after.status is Status.FAILED:
        # A baseline that sometimes works does not excuse a candidate that never does.
        excused = failed_before and bool(after.measurements or not (before and before.measured))
        return Verdict.FAILED, after.message + " (the baseline failed too)" * excused, not excused
    if after and after.measured:
        return Verdict.NEW, "the baseline failed" if failed_before else "", True
    if not before or not before.measured:
        return None
    if after:
        return Verdict.FAILED, f"now skipped: {after.message}", True
    return None if before.heuristic_only else (Verdict.MISSING, "", not options.allow_missing)


def _gate_shipped_only(
    verdicts: list[ConfigurationVerdict], curves: list[Curve], findings: list[CurveFinding]
) -> None:
    """Leaves timing to the curve findings. A workload's only configuration is its best."""
    kept = {
        each.subject.name
        for each in findings
        if each.gated and each.subject.name == each.reference.name
    }
    for curve in curves:
        if len(measured := curve.candidate.measured) == 1:
            kept.add(measured[0].name)
    for verdict in verdicts:
        is_broken = verdict.verdict in (Verdict.FAILED, Verdict.MISSING)
        if verdict.judgement and not is_broken and verdict.name not in kept:
            verdict.gated = False


def _worst_first(item: Finding) -> tuple[int, float]:
    size = _log_ratio(item.judgement) if item.judgement else 0.0
    # What cannot affect the exit code must not push what does off the page.
    is_excused = not item.gated and item.verdict in (Verdict.FAILED, Verdict.MISSING)
    rank = _SEVERITY[Verdict.NEW if is_excused else item.verdict]
    is_aside = not item.gated and item.verdict is Verdict.REGRESSION
    return 2 * rank + is_aside, size if item.verdict is Verdict.IMPROVEMENT else -size


def _log_ratio(judgement: Judgement) -> float:
    return math.log(judgement.candidate_us / judgement.baseline_us)


def _annotate(
    comparison: Comparison, baseline: Sequence[Group], matched: list[tuple[Group, Group]]
) -> None:
    problems, notes = comparison.problems, comparison.notes
    if not any(each.judgement for each in comparison.verdicts) and not any(
        each.judgement for each in comparison.curves
    ):
        problems.append("Nothing was compared: no configuration has a time on both sides.")
    notes += notes_on.evidence_notes(comparison.verdicts)
    notes += notes_on.allowance_notes(comparison.verdicts)
    notes += notes_on.unused_pattern_notes(comparison.verdicts, comparison.options)
    for before, after in matched:
        if not before.runs:
            notes.append(f"{after.label} has no baseline.")
        elif before.gpu_name and after.gpu_name and before.gpu_name != after.gpu_name:
            notes.append(f"The baseline ran on {before.label}, the candidate on {after.label}.")
        notes += notes_on.same_binary_notes(before, after)
        for side, group in (("baseline", before), ("candidate", after)):
            problems += incomplete_runs(group, side)
            if comparison.options.expect_all_shards:
                problems += lost_shards(group, side)
            notes += notes_on.run_warnings(group, side) + group.notes
    used = {before.gpu_name for before, _ in matched}
    comparison.absent_gpus = [group.label for group in baseline if group.gpu_name not in used]
    (problems if comparison.options.require_all_gpus else notes).extend(
        f"The baseline for {label} was not used: the candidate did not run there."
        for label in comparison.absent_gpus
    )
    comparison.notes = list(dict.fromkeys(notes))
