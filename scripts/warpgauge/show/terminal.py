"""Prints a comparison, worst first. Lines are never wrapped or cut, so logs can be searched."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from warpgauge.errors import ExitCode
from warpgauge.judge.findings import Comparison, Finding, Verdict
from warpgauge.show import summary
from warpgauge.show.next_step import next_step
from warpgauge.show.tables import NUMBERS, Tables, notable_curves
from warpgauge.text import counted, printable

# A pass takes at most 30 lines, of which a long gate's progress has a few.
_MAX_PASSING_LINES = 25
_MAX_PASSING_NOTES = 8
_MAX_PASSING_ROWS = 12
_MAX_FAILING_ROWS = 40
_UNLIMITED_WIDTH = 10**6
_STYLES = {
    Verdict.FAILED: "bold red",
    Verdict.MISSING: "bold red",
    Verdict.REGRESSION: "red",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.IMPROVEMENT: "green",
    Verdict.NEW: "cyan",
    Verdict.GONE: "cyan",
    Verdict.SAME: "",
}


def print_comparison(comparison: Comparison, everything: bool = False) -> None:
    passed = comparison.exit_code is ExitCode.PASSED
    if everything:
        lines = _body(comparison, None, None)
    elif not passed:
        lines = _body(comparison, _MAX_FAILING_ROWS, None)
    else:
        for rows in reversed(range(_MAX_PASSING_ROWS + 1)):
            lines = _body(comparison, rows, _MAX_PASSING_NOTES)
            if len(lines) < _MAX_PASSING_LINES:
                break
    colour = "green" if summary.passes(comparison) else "yellow" if passed else "red"
    headline = _line(summary.headline(comparison), f"bold {colour}")
    Console(soft_wrap=True).print(Text("\n").join([*_opening(comparison), *lines, headline]))


def _opening(comparison: Comparison) -> list[Text]:
    lines = [_line(problem, "bold red") for problem in comparison.problems]
    if step := next_step(comparison):
        lines.append(_line(f"Look first at {step.name}: {step.reason}.", "bold red"))
        if step.why:
            lines.append(_line(f"Likeliest cause: {step.why}."))
        if step.command:
            lines += [_line(step.invitation), _line(f"  {step.command}")]
    return [*lines, Text()] if lines else []


def _body(comparison: Comparison, max_rows: int | None, max_notes: int | None) -> list[Text]:
    """The limits hold for each table. Rows that are the same appear only in a short list."""
    verdicts, curves = comparison.verdicts, notable_curves(comparison)
    if max_rows is not None and len(verdicts) > min(max_rows, _MAX_PASSING_ROWS):
        verdicts = [each for each in verdicts if each.verdict is not Verdict.SAME][:max_rows]
    tables = Tables(comparison, [*verdicts, *curves[:max_rows]])
    lines = _table(tables, "configuration", verdicts)
    lines += _table(tables, "workload", curves[:max_rows])
    notes = tables.shared() + summary.sensitivity(comparison) + comparison.notes
    lines += map(_line, notes[:max_notes])
    hidden = {
        "row": len(comparison.verdicts) - len(verdicts) + len(curves) - len(curves[:max_rows]),
        "note": len(notes) - len(notes[:max_notes]),
    }
    if listed := [counted(count, f"more {noun}") for noun, count in hidden.items() if count]:
        lines.append(_line(f"--all shows {' and '.join(listed)}.", "dim"))
    return lines


def _table(tables: Tables, title: str, findings: Sequence[Finding]) -> list[Text]:
    if not findings:
        return []
    content = tables.table(title, findings)
    columns = [
        Column(_line(each), justify="right" if each in NUMBERS else "left", no_wrap=True)
        for each in content.titles
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for row in content.rows:
        table.add_row(*map(_line, row.cells))
    head, *laid_out = (
        "".join(segment.text for segment in line).rstrip()
        for line in Console(width=_UNLIMITED_WIDTH).render_lines(table, pad=False)
    )
    lines = [Text(head, "bold")]
    for row, text in zip(content.rows, laid_out, strict=True):
        lines.append(Text(text, _STYLES[row.verdict]))
        if row.why:
            lines.append(_line(f"    {row.why}"))
    return [*lines, Text()]


def _line(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
