"""A comparison as Markdown that fits a pull-request comment."""

from collections.abc import Iterable

from warpgauge import markdown
from warpgauge.compare import Comparison, Verdict
from warpgauge.verdicts import summary

# GitHub refuses a comment of more than 65,536 characters. These parts stay well under it.
_MAX_NOTE_BYTES = 5_000
_MAX_TABLE_BYTES = {"workload": 12_000, "configuration": 28_000, "unchanged": 10_000}
_MAX_ROWS = 100
_MAX_TEXT_CHARACTERS = 400


def render_comment(comparison: Comparison) -> str:
    parts = [f"### warpgauge: {_text(summary.headline(comparison))}", ""]
    sentences = [f"- **{_text(problem)}**" for problem in comparison.problems]
    sentences += [f"- {_text(note)}" for note in summary.sensitivity(comparison) + comparison.notes]
    parts += [*_that_fit(sentences, _MAX_NOTE_BYTES), ""]

    curves = summary.curve_lines(comparison)
    parts += _table("workload", curves[:_MAX_ROWS], len(curves))
    same = [each for each in comparison.verdicts if each.verdict is Verdict.SAME]
    others = [each for each in comparison.verdicts if each.verdict is not Verdict.SAME]
    lines = summary.configuration_lines(comparison, others[:_MAX_ROWS])
    parts += _table("configuration", lines, len(others))
    if same:
        lines = summary.configuration_lines(comparison, same[:_MAX_ROWS])
        parts += [f"<details><summary>{len(same):,} same</summary>", ""]
        parts += [*_table("unchanged", lines, len(same)), "</details>", ""]
    return "\n".join(parts)


def _table(title: str, lines: list[summary.Line], total: int) -> list[str]:
    if not lines:
        return []
    head = markdown.table_head([summary.COLUMNS[0], title, *summary.COLUMNS[1:], "why"])
    rows = _that_fit(map(_row, lines), _MAX_TABLE_BYTES[title])
    rest = [f"… and {total - len(rows):,} more.", ""] if total > len(rows) else []
    return [*head, *rows, "", *rest]


def _row(line: summary.Line) -> str:
    verdict, *numbers = line.cells
    if line.verdict in (Verdict.FAILED, Verdict.MISSING, Verdict.REGRESSION):
        verdict = f"**{verdict}**"
    name = markdown.code(_shortened(line.name))
    return markdown.table_row([verdict, name, *numbers, _text(line.why)])


def _that_fit(lines: Iterable[str], budget_bytes: int) -> list[str]:
    kept = []
    for line in lines:
        budget_bytes -= len(line.encode()) + 1
        if budget_bytes < 0:
            break
        kept.append(line)
    return kept


def _text(text: str) -> str:
    return markdown.escape(_shortened(text))


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_TEXT_CHARACTERS else text[:_MAX_TEXT_CHARACTERS] + "…"
