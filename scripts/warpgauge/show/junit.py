"""A comparison as JUnit XML, which most CI systems show as a list of tests.

GitLab shows an element's text and not its `message`, so both say what happened. It keeps only the
first of the cases that share a class and a name, so no two do.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from warpgauge.errors import ExitCode
from warpgauge.judge.findings import Comparison, CurveFinding, Finding, Verdict
from warpgauge.show import summary
from warpgauge.show.tables import Tables, notable_curves, short_name
from warpgauge.text import printable

_MAX_LINE_CHARACTERS = 2_000
# XML forbids these two besides what is not printable.
_NOT_XML = dict.fromkeys((0xFFFE, 0xFFFF), " ")


class _Case(NamedTuple):
    group: str
    name: str
    # The element that tells the outcome. A pass has only its output.
    tag: Literal["failure", "error", "skipped", "system-out"]
    lines: list[str]


def render_junit(comparison: Comparison) -> str:
    """A case for the whole, for each configuration, and for each curve finding that counts."""
    lines = [summary.headline(comparison), *comparison.problems, *comparison.notes]
    curves = [each for each in notable_curves(comparison) if each.gated]
    findings: list[Finding] = [*comparison.verdicts, *curves]
    tables = Tables(comparison, [])
    cases = [_case(each, comparison, tables) for each in findings]
    return _document([_whole(comparison.exit_code, lines), *cases])


def render_outcome(exit_code: ExitCode, text: str) -> str:
    """For a job that compared nothing."""
    return _document([_whole(exit_code, [text])])


def _whole(exit_code: ExitCode, lines: list[str]) -> _Case:
    """It follows the exit code, so that what no row shows, such as a lost shard, is no pass."""
    if exit_code is ExitCode.PASSED:
        return _Case("warpgauge", "verdict", "system-out", lines)
    is_slower = exit_code is ExitCode.REGRESSION
    return _Case("warpgauge", "verdict", "failure" if is_slower else "error", lines)


def _case(finding: Finding, comparison: Comparison, tables: Tables) -> _Case:
    table = tables.table("name", [finding])
    (row,) = table.rows
    details = [
        f"{title}: {cell}" for title, cell in zip(table.titles[2:], row.cells[2:], strict=True)
    ]
    lines = [f"{row.cells[0]}: {', '.join(details)}", *filter(None, [row.why])]
    name = short_name(finding)
    if isinstance(finding, CurveFinding):
        name += f" ({finding.kind.value})"
    group = finding.gpu or "benchmarks"
    if comparison.fails_on(finding):
        is_broken = finding.verdict in (Verdict.FAILED, Verdict.MISSING)
        return _Case(group, name, "error" if is_broken else "failure", lines)
    passes = finding.verdict in (Verdict.SAME, Verdict.IMPROVEMENT)
    return _Case(group, name, "system-out" if passes else "skipped", lines)


def _document(cases: list[_Case]) -> str:
    tags = Counter(each.tag for each in cases)
    totals = {
        "name": "warpgauge",
        "tests": str(len(cases)),
        "failures": str(tags["failure"]),
        "errors": str(tags["error"]),
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, skipped=str(tags["skipped"]))
    seen: Counter[tuple[str, str]] = Counter()
    for case in cases:
        group, name = _text([case.group]), _text([case.name])
        seen[group, name] += 1
        if seen[group, name] > 1:
            name += f" #{seen[group, name]}"
        element = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
        outcome = ElementTree.SubElement(element, case.tag)
        outcome.text = _text(case.lines)
        if case.tag != "system-out":
            outcome.set("message", _text(case.lines[:1]))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _text(lines: Iterable[str]) -> str:
    return "\n".join(printable(line[:_MAX_LINE_CHARACTERS]).translate(_NOT_XML) for line in lines)
