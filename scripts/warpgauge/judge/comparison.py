"""Puts a comparison together: pairs the sides, judges every configuration, then every curve."""

from collections.abc import Sequence

from warpgauge.errors import WarpgaugeError
from warpgauge.judge.checks import verdict_on
from warpgauge.judge.completeness import share_of_suite
from warpgauge.judge.curves import Curve, judge_curve, match_curves
from warpgauge.judge.deciding import decide
from warpgauge.judge.findings import (
    Comparison,
    ConfigurationVerdict,
    CurveFinding,
    Finding,
    Options,
    Verdict,
)
from warpgauge.judge.interval import Family
from warpgauge.judge.notes import annotate
from warpgauge.judge.pairing import Match, Pair, match_groups
from warpgauge.model.run import Group

_SEVERITY = {verdict: rank for rank, verdict in enumerate(Verdict)}


def compare(
    baseline: Sequence[Group], candidate: Sequence[Group], options: Options | None = None
) -> Comparison:
    """Raises WarpgaugeError when the sides cannot be compared at all."""
    options = options or Options()
    matched = match_groups(baseline, candidate, options.any_gpu)
    pairs = [Pair(*groups, options.thresholds) for groups in matched]
    curves = list(map(match_curves, pairs))
    matches = [_matches(*each) for each in zip(pairs, curves, strict=True)]
    every_match = [each for by_names in matches for each in by_names.values()]
    _refuse_blocking_launches(every_match)
    # One family over every GPU and metric, since the exit code is one decision.
    contrasts = [contrast for each in every_match for contrast in each.contrasts]
    family = Family(contrasts, [each.quiet for each in every_match], share_of_suite(candidate))

    comparison = Comparison(options)
    for pair, its_curves, its_matches in zip(pairs, curves, matches, strict=True):
        judgements = {names: decide(each, family) for names, each in its_matches.items()}
        verdicts = [
            verdict
            for name in pair.candidate.configurations | pair.baseline.configurations
            if (
                verdict := verdict_on(
                    name, pair, judgements.get((name, name)), options.allow_missing
                )
            )
        ]
        findings = [each for curve in its_curves for each in judge_curve(curve, judgements, family)]
        if options.shipped_only:
            _gate_shipped_only(verdicts, its_curves, findings)
        comparison.verdicts += verdicts
        comparison.curves += findings
    comparison.verdicts.sort(key=_worst_first)
    comparison.curves.sort(key=_worst_first)
    annotate(comparison, baseline, pairs)
    return comparison


def _matches(pair: Pair, curves: list[Curve]) -> dict[tuple[str, str], Match]:
    """Every configuration that both sides measured, and each pair of shipped ones."""
    baseline, candidate = pair.baseline.configurations, pair.candidate.configurations
    compared = {(n, n): (baseline[n], each) for n, each in candidate.items() if n in baseline}
    compared |= {(s[0].name, s[1].name): s for curve in curves if (s := curve.shipped)}
    return {
        names: pair.match(before, after, costs=True)
        for names, (before, after) in compared.items()
        if before.measured
        and after.measurements
        and (after.measured or after.name in pair.failed_before)
    }


def _refuse_blocking_launches(matches: Sequence[Match]) -> None:
    """A gate starts both sides in one environment, so there the code is the cause."""
    if matches and all(
        each.before.method.unheld != each.after.method.unheld
        and not each.after.measurements[0].round
        for each in matches
    ):
        paths = matches[0].before.origin.path, matches[0].after.origin.path
        raise WarpgaugeError(
            f"different timing methods cannot be compared: every time is held in one of {paths[0]} "
            f"and {paths[1]}, and unheld in the other; is CUDA_LAUNCH_BLOCKING set?"
        )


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
    found = item.judgement and item.judgement.deciding
    size = found.difference / (found.baseline or 1) if found else 0.0
    # What cannot affect the exit code must not push what does off the page.
    is_excused = not item.gated and item.verdict in (Verdict.FAILED, Verdict.MISSING)
    rank = _SEVERITY[Verdict.NEW if is_excused else item.verdict]
    is_aside = not item.gated and item.verdict is Verdict.REGRESSION
    return 2 * rank + is_aside, size if item.verdict is Verdict.IMPROVEMENT else -size
