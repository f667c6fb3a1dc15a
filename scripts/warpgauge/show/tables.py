"""Verdicts as tables of plain text, in which what all rows share is said once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from warpgauge.formats.warnings import grouped
from warpgauge.judge.findings import (
    Comparison,
    ConfigurationVerdict,
    CurveFinding,
    Finding,
    FindingKind,
    Judgement,
    Verdict,
)
from warpgauge.model.cause import Cause, listed
from warpgauge.show.summary import format_threshold
from warpgauge.text import format_change, format_host_bound

NUMBERS = ("baseline", "candidate", "change", "90% interval", "threshold")
_NOTABLE_HOST_LAG_US = 5


@dataclass
class Row:
    verdict: Verdict
    # The verdict, the name, and then the table's other columns.
    cells: list[str]
    why: str


@dataclass
class Table:
    titles: list[str]
    rows: list[Row]


def short_name(finding: Finding) -> str:
    if isinstance(finding, CurveFinding):
        return finding.workload
    return finding.name.removesuffix("/manual_time")


def notable_curves(comparison: Comparison) -> list[CurveFinding]:
    """Leaves out the findings that are the same, or that only repeat a configuration's verdict."""
    shipped = {_sides(each) for each in comparison.curves if each.kind is FindingKind.SHIPPED}
    return [
        each
        for each in comparison.curves
        if not (each.kind is FindingKind.BEST and _sides(each) in shipped)
        and (
            each.verdict in (Verdict.FAILED, Verdict.REGRESSION)
            or (
                each.reference.name != each.subject.name
                and (each.kind is FindingKind.SHIPPED or each.verdict is not Verdict.SAME)
            )
        )
    ]


class Tables:
    """Lays out the findings that one output shows."""

    def __init__(self, comparison: Comparison, shown: Sequence[Finding]) -> None:
        self._several_gpus = len({each.gpu for each in comparison.verdicts}) > 1
        self._several_thresholds = len(_thresholds(comparison.verdicts)) > 1
        self._kinds = Counter(_sides(each) for each in comparison.curves if each.gated)
        self._shared_causes = _shared_causes(shown)

    def shared(self) -> list[str]:
        """Sentences on what the rows leave out because it holds for all of them."""
        return [
            "In every changed or inconclusive row"
            + f" on {gpu}" * self._several_gpus
            + f": {'; '.join(map(str, causes))}."
            for gpu, causes in self._shared_causes.items()
        ]

    def table(self, title: str, findings: Sequence[Finding]) -> Table:
        gpus = {each.gpu for each in findings}
        thresholds = _thresholds(findings)
        if self._several_gpus and len(gpus) == 1:
            title += f" on {findings[0].gpu}"
        if self._several_thresholds and len(thresholds) == 1:
            title += f" (threshold {min(thresholds)})"
        cells = [
            {"verdict": _verdict(each), title: short_name(each)}
            | ({"GPU": str(each.gpu)} if len(gpus) > 1 else {})
            | _numbers(each, with_threshold=len(thresholds) > 1)
            | {"reason": "" if _is_advice(each) else _reason(each)}
            for each in findings
        ]
        columns = ["verdict", title, "GPU", *NUMBERS, "reason"]
        titles = [each for each in columns if any(row.get(each) for row in cells)]
        rows, last_message = [], ""
        for finding, row in zip(findings, cells, strict=True):
            message = self._message(finding)
            is_repeated = (
                message and message == last_message and not isinstance(finding, CurveFinding)
            )
            last_message = message
            shared = self._shared_causes.get(finding.gpu, [])
            causes = listed(cause for cause in finding.causes if cause not in shared)
            if causes and finding.causes[0] in shared:
                causes[0] = f"also {causes[0]}"
            why = "; ".join(filter(None, ["as above" if is_repeated else message, *causes]))
            verdict = Verdict.INCONCLUSIVE if _is_advice(finding) else finding.verdict
            rows.append(Row(verdict, [row.get(each, "") for each in titles], why))
        return Table(titles, rows)

    def _message(self, finding: Finding) -> str:
        if not isinstance(finding, CurveFinding):
            said = [finding.message, _host_bound(finding), *grouped(finding.warnings)]
            return "; ".join(filter(None, said))
        if self._kinds[_sides(finding)] > 1:
            return finding.message.replace("shipped", "shipped and best", 1)
        return finding.message


def _host_bound(verdict: ConfigurationVerdict) -> str:
    """Any short launch is, which is news only where the loop is far slower."""
    after = verdict.candidate
    if not (after and after.measured and (loop_us := after.loop_us)):
        return ""
    is_notable = loop_us - after.time_us > _NOTABLE_HOST_LAG_US
    return format_host_bound(loop_us) if is_notable else ""


def _numbers(finding: Finding, with_threshold: bool) -> dict[str, str]:
    judgement = finding.judgement
    if judgement is None or _is_advice(finding):
        return {}
    judgement = judgement.shown
    bounds = [each for each in (judgement.low, judgement.high) if each is not None]
    return {
        "baseline": judgement.metric.unit.format(judgement.baseline),
        "candidate": judgement.metric.unit.format(judgement.candidate),
        "change": change_of(judgement),
        "90% interval": " to ".join(map(format_change, bounds)),
        "threshold": format_threshold(judgement.threshold)
        * (with_threshold and not judgement.metric.is_exact),
    }


def _reason(finding: Finding) -> str:
    """It names the metric whose figures the row gives, where that is not the time."""
    shown = finding.judgement and finding.judgement.shown
    if not (shown and shown.metric.is_cost):
        return finding.reason.words
    return f"{shown.metric.label}: {finding.reason.words}"


def _thresholds(findings: Sequence[Finding]) -> set[str]:
    distinct = {each.judgement.threshold for each in findings if each.judgement}
    return set(map(format_threshold, distinct))


def change_of(judgement: Judgement) -> str:
    if judgement.change is None:
        difference = judgement.difference
        return "+" * (difference >= 0) + judgement.metric.unit.format(difference)
    return format_change(judgement.change)


def deciding_change(finding: Finding) -> str:
    """What earned its verdict: `+4.20%` for its time, or `peak memory +64 MiB`."""
    if not (judgement := finding.judgement):
        return ""
    text = change_of(judgement.deciding)
    return f"{judgement.deciding.metric.label} {text}" if judgement.overruled_by else text


def _shared_causes(findings: Sequence[Finding]) -> dict[str | None, list[Cause]]:
    by_gpu = defaultdict(list)
    for each in findings:
        if each.judgement and each.verdict is not Verdict.SAME and not _is_advice(each):
            by_gpu[each.gpu].append(each.causes)
    shared = {
        gpu: [cause for cause in first if all(cause in causes for causes in others)]
        for gpu, (first, *others) in by_gpu.items()
        if others
    }
    return {gpu: causes for gpu, causes in shared.items() if causes}


def _verdict(finding: Finding) -> str:
    if _is_advice(finding):
        return "advice"
    is_excused = not finding.gated and finding.verdict is not Verdict.SAME
    return finding.verdict.value + " (not gated)" * is_excused


def _is_advice(finding: Finding) -> bool:
    return isinstance(finding, CurveFinding) and not finding.gated


def _sides(finding: CurveFinding) -> tuple[object, ...]:
    return finding.gpu, finding.reference.name, finding.subject.name, finding.verdict
