"""A comparison as Markdown that fits a pull-request comment."""

from collections.abc import Iterable, Sequence

from warpgauge import markdown
from warpgauge.judge.findings import Comparison, Finding, Verdict
from warpgauge.show import summary
from warpgauge.show.curve_shape import worst_curve
from warpgauge.show.next_step import next_step
from warpgauge.show.tables import Row, Tables, notable_curves
from warpgauge.text import printable

HEADING = "### warpgauge: "
# GitHub refuses a comment of more than 65,536 characters. These parts stay well under it.
_MAX_NOTE_BYTES = 5_000
_MAX_COMMAND_BYTES = 3_000
_MAX_TABLE_BYTES = {"workload": 10_000, "configuration": 26_000, "unchanged": 10_000}
_MAX_ROWS = 100
_MAX_TEXT_CHARACTERS = 400


def render_comment(comparison: Comparison) -> str:
    curves = notable_curves(comparison)
    same = [each for each in comparison.verdicts if each.verdict is Verdict.SAME]
    others = [each for each in comparison.verdicts if each.verdict is not Verdict.SAME]
    tables = Tables(comparison, [*others[:_MAX_ROWS], *curves[:_MAX_ROWS]])
    problems = [f"- **{_text(problem)}**" for problem in comparison.problems]
    notes = tables.shared() + summary.sensitivity(comparison) + comparison.notes
    paragraphs = [
        [HEADING + _text(summary.headline(comparison))],
        _that_fit(problems, _MAX_NOTE_BYTES),
        *_opening(comparison),
        *worst_curve(comparison),
        _table(tables, "configuration", others),
        _table(tables, "workload", curves),
        _that_fit((f"- {_text(note)}" for note in notes), _MAX_NOTE_BYTES),
    ]
    if same:
        folded = _table(tables, "unchanged", same)
        paragraphs += [[f"<details><summary>{len(same):,} same</summary>"], folded, ["</details>"]]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _opening(comparison: Comparison) -> list[list[str]]:
    if not (step := next_step(comparison)):
        return []
    sentence = f"Look first at {markdown.code(_shortened(step.name))}: {step.reason}."
    if step.why:
        sentence += f" Likeliest cause: {_text(step.why)}."
    if not 0 < len(step.command.encode(errors="replace")) <= _MAX_COMMAND_BYTES:
        return [[sentence]]
    # An indented block is code whatever it holds.
    return [[f"{sentence} {step.invitation}"], [f"    {printable(step.command)}"]]


def _table(tables: Tables, title: str, findings: Sequence[Finding]) -> list[str]:
    if not findings:
        return []
    table = tables.table(title, findings[:_MAX_ROWS])
    has_why = any(row.why for row in table.rows)
    head = markdown.table_head([*map(_text, table.titles), *["why"] * has_why])
    rows = _that_fit((_row(row, has_why) for row in table.rows), _MAX_TABLE_BYTES[title])
    rest = ["", f"… and {len(findings) - len(rows):,} more."] if len(findings) > len(rows) else []
    return [*head, *rows, *rest]


def _row(row: Row, has_why: bool) -> str:
    verdict, name, *others = row.cells
    if row.verdict in (Verdict.FAILED, Verdict.MISSING, Verdict.REGRESSION):
        verdict = f"**{verdict}**"
    texts = map(_text, [*others, *[row.why] * has_why])
    return markdown.table_row([verdict, markdown.code(_shortened(name)), *texts])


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
