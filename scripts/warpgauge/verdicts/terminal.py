"""Prints a comparison, worst first. Lines are never wrapped or cut, so logs can be searched."""

from rich.console import Console
from rich.text import Text

from warpgauge.compare import Comparison, Verdict
from warpgauge.errors import ExitCode
from warpgauge.text import printable
from warpgauge.verdicts import summary

_MAX_LINES = 200
_MAX_NAME_PADDING = 80
_STYLES = {
    Verdict.FAILED: "bold red",
    Verdict.MISSING: "bold red",
    Verdict.REGRESSION: "red",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.IMPROVEMENT: "green",
    Verdict.NEW: "cyan",
    Verdict.SAME: "",
}


def print_comparison(comparison: Comparison) -> None:
    output = Text()
    lines = summary.configuration_lines(comparison, comparison.verdicts[:_MAX_LINES])
    _append_table(output, "configuration", lines, len(comparison.verdicts))
    lines = summary.curve_lines(comparison)
    _append_table(output, "workload", lines[:_MAX_LINES], len(lines))
    for note in summary.sensitivity(comparison) + comparison.notes:
        output.append(printable(note) + "\n")
    for problem in comparison.problems:
        output.append(printable(problem) + "\n", "bold red")
    passed = comparison.exit_code is ExitCode.PASSED
    output.append(summary.headline(comparison), "bold green" if passed else "bold red")
    Console(soft_wrap=True).print(output)


def _append_table(output: Text, title: str, lines: list[summary.Line], total: int) -> None:
    if not lines:
        return
    widths = [
        max(map(len, column))
        for column in zip(summary.COLUMNS, *(line.cells for line in lines), strict=True)
    ]
    name_width = min(max(len(title), *(len(line.name) for line in lines)), _MAX_NAME_PADDING)

    def aligned(name: str, cells: list[str]) -> str:
        numbers = [cell.rjust(width) for cell, width in zip(cells[1:], widths[1:], strict=True)]
        parts = [cells[0].ljust(widths[0]), printable(name).ljust(name_width), *numbers]
        return "  ".join(parts).rstrip() + "\n"

    output.append(aligned(title, list(summary.COLUMNS)), "bold")
    for line in lines:
        output.append(aligned(line.name, line.cells), _STYLES[line.verdict])
        if line.why:
            output.append(f"{'':{widths[0]}}    {printable(line.why)}\n")
    if total > len(lines):
        output.append(f"... and {total - len(lines):,} more; --json lists them all\n")
    output.append("\n")
