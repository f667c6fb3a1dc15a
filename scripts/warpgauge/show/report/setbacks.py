"""What went wrong in a comparison and why, workload by workload, for the top of the page."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from warpgauge.judge.findings import (
    Comparison,
    ConfigurationVerdict,
    CurveFinding,
    Finding,
    FindingKind,
    Verdict,
)
from warpgauge.model.cause import listed
from warpgauge.model.configuration import Configuration, Workload
from warpgauge.show.report.wording import describe, title_of
from warpgauge.text import counted


@dataclass
class Setback:
    title: str
    gpu: str | None
    # The one to look at first, and its two sides.
    leading: Finding
    before: Configuration | None
    after: Configuration | None
    roles: list[str]  # "shipped" and "best", where the leading configuration is either
    extent: str  # `3 of 6 configurations slower`
    causes: list[str]

    @property
    def setting(self) -> str:
        """Names both sides where they are different configurations."""
        sides = [describe(side.tuning) for side in (self.before, self.after) if side]
        return " → ".join(dict.fromkeys(sides))

    @property
    def why(self) -> str:
        """Why it failed or is missing, or what else changed with its time."""
        if isinstance(self.leading, ConfigurationVerdict):
            reason = self.leading.message
        else:  # A finding's own message only names the configurations again.
            judgement = self.leading.judgement
            reason = judgement.remark if judgement else self.leading.subject.message
        return "; ".join(filter(None, [reason, *self.causes]))


def find_setbacks(comparison: Comparison) -> tuple[list[Setback], list[str]]:
    """The workloads, worst first, and the causes that all of them share and no longer list."""
    bad = {Verdict.FAILED, Verdict.MISSING, Verdict.REGRESSION}
    if comparison.options.fail_on_inconclusive:
        bad.add(Verdict.INCONCLUSIVE)
    verdicts: dict[tuple[str | None, str], list[ConfigurationVerdict]] = defaultdict(list)
    for each in comparison.verdicts:
        if side := each.candidate or each.baseline:
            verdicts[each.gpu, Workload(side.benchmark, side.workload).name].append(each)
    findings: dict[tuple[str | None, str], list[CurveFinding]] = defaultdict(list)
    for finding in comparison.curves:
        if finding.gated and finding.verdict in bad:
            findings[finding.gpu, finding.workload].append(finding)
    setbacks = [
        _setback(found, len(rows), findings[key])
        for key, rows in verdicts.items()
        if (found := [each for each in rows if each.verdict in bad]) or findings[key]
    ]
    setbacks.sort(key=lambda each: _urgency(each.leading))
    explained = [each.causes for each in setbacks if each.leading.judgement]
    shared = [c for c in explained[0] if all(c in e for e in explained)] if explained[1:] else []
    for setback in setbacks:
        setback.causes = [cause for cause in setback.causes if cause not in shared]
    return setbacks, shared


def _urgency(outcome: Finding) -> tuple[bool, int, int, float]:
    """What decides the exit code; then the worst verdict; then what users run; then the size."""
    role = (outcome.kind is not FindingKind.SHIPPED) if isinstance(outcome, CurveFinding) else 2
    change = outcome.judgement and outcome.judgement.change
    return not outcome.gated, list(Verdict).index(outcome.verdict), role, -(change or 0)


def _word_for(row: ConfigurationVerdict) -> str:
    if row.verdict is not Verdict.REGRESSION:
        return str(row.verdict.value)
    return "costlier" if row.judgement and row.judgement.deciding.metric.is_cost else "slower"


def _setback(rows: list[ConfigurationVerdict], total: int, findings: list[CurveFinding]) -> Setback:
    outcomes: list[Finding] = [*findings, *rows]
    leading = min(outcomes, key=_urgency)
    before: Configuration | None
    after: Configuration | None
    if isinstance(leading, CurveFinding):
        before, after = leading.reference, leading.subject
    else:
        before, after = leading.baseline, leading.candidate
    side = after or before
    assert side
    counts = Counter(map(_word_for, rows))
    extent = ", ".join(f"{count:,} {word}" for word, count in counts.items())
    return Setback(
        title_of(side.benchmark, side.workload),
        leading.gpu,
        leading,
        before,
        after,
        [each.kind.value for each in findings if (each.reference, each.subject) == (before, after)],
        f"Of {counted(total, 'configuration')}: {extent}" if rows and total > 1 else "",
        listed(leading.causes),
    )
