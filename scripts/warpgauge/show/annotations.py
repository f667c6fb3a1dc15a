"""Shows the causes of regressions at their lines of a pull request."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from warpgauge import log
from warpgauge.builds.git import GitError, git
from warpgauge.code.locations import first_within, lines_in
from warpgauge.code.model import Line
from warpgauge.judge.findings import Comparison, Finding, Verdict
from warpgauge.show.tables import change_of, short_name
from warpgauge.text import printable

_MOST_CONFIGURATIONS = 4


def annotate_causes(comparison: Comparison) -> None:
    """The worst regression's lines first."""
    slower = [each for each in comparison.verdicts if each.verdict is Verdict.REGRESSION]
    if not any(cause.where for each in slower for cause in each.causes):
        return
    root = Path()
    with suppress(GitError, OSError):
        root = Path(git("rev-parse", "--show-toplevel"))
    remarks: dict[Line, list[str]] = defaultdict(list)
    failures: set[Line] = set()
    for finding in slower:
        for line, remark in _remarks(finding, root).items():
            remarks[line].append(remark)
            failures |= {line} if comparison.fails_on(finding) else set()
    for line in sorted(remarks, key=lambda each: each not in failures)[: log.MOST_ANNOTATIONS]:
        message = "\n".join(map(printable, remarks[line][:_MOST_CONFIGURATIONS]))
        log.annotate(*line, "warpgauge", message, is_error=line in failures)


def _remarks(finding: Finding, root: Path) -> dict[Line, str]:
    causes = defaultdict(list)
    for each in finding.causes:
        if line := first_within(root, lines_in(each.where)):
            causes[line].append(str(replace(each, where="")))
    change = f" {change_of(finding.judgement)}" if finding.judgement else ""
    return {at: f"{short_name(finding)}{change}: {'; '.join(why)}" for at, why in causes.items()}
