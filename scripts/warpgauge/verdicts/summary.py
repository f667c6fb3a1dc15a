"""The words and numbers that the terminal and the Markdown comment share, as plain text."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from warpgauge.compare import (
    Comparison,
    ConfigurationVerdict,
    CurveFinding,
    FindingKind,
    Judgement,
    Verdict,
)
from warpgauge.errors import ExitCode
from warpgauge.text import counted, format_change, format_time

COLUMNS = ("verdict", "baseline", "candidate", "change", "90% interval", "detectable")


@dataclass
class Line:
    verdict: Verdict
    name: str
    # One per entry of COLUMNS.
    cells: list[str]
    why: str


def headline(comparison: Comparison) -> str:
    if comparison.exit_code is ExitCode.BROKEN:
        outcome = "Broken"
    elif comparison.exit_code is ExitCode.PASSED:
        outcome = "Passed"
    else:
        gated = [each.verdict for each in _everything(comparison) if each.gated]
        outcome = "Regression" if Verdict.REGRESSION in gated else "Inconclusive"
    excused = {Verdict.FAILED, Verdict.MISSING, Verdict.REGRESSION}
    excused -= {each.verdict for each in _everything(comparison) if each.gated}
    counts = [
        f"{count:,} {verdict.value}" + " (not gated)" * (verdict in excused)
        for verdict, count in comparison.counts.items()
    ]
    for kind in (FindingKind.BEST, FindingKind.SHIPPED):
        slower = sum(
            each.kind is kind and each.verdict is Verdict.REGRESSION for each in comparison.curves
        )
        if slower:
            counts.insert(0, f"{counted(slower, f'{kind.value} time')} slower")
    absent = "".join(f"; not measured on {label}" for label in comparison.absent_gpus)
    return f"{outcome}: {', '.join(counts) or 'no configurations'}{absent}"


def sensitivity(comparison: Comparison) -> list[str]:
    """A sentence on the thresholds and on what the data could have detected, if it has any."""
    judgements = [each.judgement for each in comparison.verdicts if each.judgement]
    detectable = [each.detectable for each in judgements if each.detectable is not None]
    if not detectable:
        return []
    thresholds = sorted({each.threshold for each in judgements})
    stated = " to ".join(f"{100 * each:.3g}%" for each in sorted({thresholds[0], thresholds[-1]}))
    return [
        f"Threshold {stated}. Smallest detectable slowdown: {median(detectable):.1%} for the "
        f"median configuration, {max(detectable):.1%} at worst."
    ]


def configuration_lines(comparison: Comparison, verdicts: list[ConfigurationVerdict]) -> list[Line]:
    several_gpus = _has_several_gpus(comparison)
    return [
        _line(each, each.name, several_gpus, "" if each.gated else " (not gated)")
        for each in verdicts
    ]


def curve_lines(comparison: Comparison) -> list[Line]:
    """The findings that a reader should see, which leaves out what is the same or repeated."""
    several_gpus = _has_several_gpus(comparison)
    kinds = Counter(_sides(each) for each in comparison.curves if each.gated and each.judgement)
    lines = []
    for finding in comparison.curves:
        ships_another = (
            finding.kind is FindingKind.SHIPPED and finding.reference.name != finding.subject.name
        )
        if finding.verdict is Verdict.SAME and not ships_another:
            continue
        is_both = finding.gated and kinds[_sides(finding)] > 1
        if is_both and finding.kind is FindingKind.BEST:
            continue
        line = _line(finding, finding.workload, several_gpus, "")
        if is_both:
            line.why = line.why.replace("shipped", "shipped and best", 1)
        if not finding.gated:
            line.verdict = Verdict.INCONCLUSIVE
            line.cells = ["advice"] + [""] * (len(COLUMNS) - 1)
        lines.append(line)
    return lines


def _sides(finding: CurveFinding) -> tuple[object, ...]:
    return finding.gpu, finding.reference.name, finding.subject.name, finding.verdict


def _everything(comparison: Comparison) -> list[ConfigurationVerdict | CurveFinding]:
    return [*comparison.verdicts, *comparison.curves]


def _has_several_gpus(comparison: Comparison) -> bool:
    return len({each.gpu for each in comparison.verdicts}) > 1


def _line(
    item: ConfigurationVerdict | CurveFinding, name: str, with_gpu: bool, suffix: str
) -> Line:
    name = name.removesuffix("/manual_time") + (f" on {item.gpu}" if with_gpu else "")
    cells = [item.verdict.value + suffix, *_numbers(item.judgement)]
    why = "; ".join(filter(None, [item.message, *map(str, item.causes)]))
    return Line(item.verdict, name, cells, why)


def _numbers(judgement: Judgement | None) -> list[str]:
    if judgement is None:
        return [""] * (len(COLUMNS) - 1)
    if judgement.change is None:
        change = "+" * (judgement.difference_us >= 0) + format_time(judgement.difference_us)
    else:
        change = format_change(judgement.change)
    bounds = [format_change(each) for each in (judgement.low, judgement.high) if each is not None]
    return [
        format_time(judgement.baseline_us),
        format_time(judgement.candidate_us),
        change,
        " to ".join(bounds),
        "" if judgement.detectable is None else f"{judgement.detectable:.1%}",
    ]
