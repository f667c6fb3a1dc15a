"""A comparison of device code for the terminal and for a pull-request comment."""

from collections.abc import Iterator, Sequence

from warpgauge import markdown
from warpgauge.code import wording
from warpgauge.code.model import CodeDiff, Direction, Kind, Status
from warpgauge.text import printable

_MARKS = {Direction.WORSE: "worse", Direction.NEUTRAL: "", Direction.BETTER: "better"}
_MOST_PRINTED = 200
# GitHub refuses a comment of more than 65,536 characters, and other jobs share this one.
_MAX_TABLE_BYTES = 30_000
_MAX_TEXT_CHARACTERS = 400
_MOST_LINES_IN_A_CELL = 8


def terminal_lines(diff: CodeDiff, fail_on: Sequence[Kind], *, everything: bool) -> Iterator[str]:
    """Lines are never wrapped, so logs can be searched."""
    yield from map(printable, diff.listing)
    entries = wording.entries(diff, fail_on, with_same=everything)
    shown = entries if everything else entries[:_MOST_PRINTED]
    for entry in shown:
        status, architectures = entry.kernel.status.value, " ".join(entry.architectures)
        yield printable(f"{status:<8} {entry.title}  {architectures}")
        for text, direction, where in entry.remarks:
            yield printable(f"  {_MARKS[direction]:<6} {text}" + f"  at {where}" * bool(where))
        yield ""
    if len(shown) < len(entries):
        yield f"... and {len(entries) - len(shown):,} more; --all or --json lists them"
    yield from map(printable, (*wording.notes(diff), *wording.hints(diff)))
    yield wording.headline(diff, fail_on)


def render_comment(diff: CodeDiff, fail_on: Sequence[Kind]) -> str:
    parts = [f"### warpgauge diff: {wording.headline(diff, fail_on)}", ""]
    if notes := [f"- {_text(note)}" for note in wording.notes(diff)]:
        parts += [*notes, ""]
    entries = wording.entries(diff, fail_on, with_same=False)
    if not entries:
        return "\n".join(parts if diff.gaps else [*parts, "No kernel's machine code changed.", ""])
    parts += markdown.table_head(["status", "kernel", "architecture", "differences"])
    budget_bytes = _MAX_TABLE_BYTES
    for shown, row in enumerate(map(_row, entries)):
        budget_bytes -= len(row.encode())
        if budget_bytes < 0:
            parts += ["", f"… and {len(entries) - shown:,} more."]
            break
        parts.append(row)
    return "\n".join(
        [
            *parts,
            "",
            "Nothing was timed. Bold marks what usually costs time, the likeliest cause first. "
            "Instructions are counted as they stand in the code, not as often as they run.",
            *map(markdown.escape, wording.hints(diff)),
            "",
        ]
    )


def _row(entry: wording.Entry) -> str:
    lines = [
        (f"**{_text(text)}**" if direction is Direction.WORSE else _text(text))
        + f" at {markdown.code(_shortened(where))}" * bool(where)
        for text, direction, where in entry.remarks[:_MOST_LINES_IN_A_CELL]
    ]
    if len(entry.remarks) > len(lines):
        lines.append(f"… and {len(entry.remarks) - len(lines)} more")
    status: Status = entry.kernel.status
    name, architectures = markdown.code(_shortened(entry.title)), ", ".join(entry.architectures)
    return markdown.table_row([status.value, name, _text(architectures), "<br>".join(lines)])


def _text(text: str) -> str:
    return markdown.escape(_shortened(text))


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_TEXT_CHARACTERS else text[:_MAX_TEXT_CHARACTERS] + "…"
