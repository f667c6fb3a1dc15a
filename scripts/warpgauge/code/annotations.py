"""What got worse, by the line of the repository on which a pull request should show it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from warpgauge.code.model import CodeDiff, Difference, Kind, Line
from warpgauge.code.names import shortened

# GitHub shows ten warnings and ten errors for a step.
_MOST_ANNOTATIONS = 10
_MOST_REMARKS = 6


class Annotation(NamedTuple):
    file: str  # From the repository's root.
    line: int
    remarks: list[str]
    is_failure: bool


def annotations(diff: CodeDiff, fail_on: Sequence[Kind], root: Path) -> Iterator[Annotation]:
    """Those that fail the check first, and then the worst."""
    short = shortened({each.name for each in diff.kernels if each.differences})
    remarks: dict[Line, dict[str, bool]] = defaultdict(dict)
    for kernel in diff.kernels:
        failures = kernel.worsened(fail_on)
        for each in (*failures, *kernel.worsened()):
            if line := next(_lines_within(root.resolve(), each), None):
                text = f"{short[kernel.name]}, {kernel.architecture}: {each.text}"
                remarks[line][text] = each in failures
    ranked = sorted(remarks.items(), key=lambda item: not any(item[1].values()))
    for line, found in ranked[:_MOST_ANNOTATIONS]:
        texts = sorted(found, key=lambda text: not found[text])[:_MOST_REMARKS]
        yield Annotation(*line, texts, any(found.values()))


def _lines_within(root: Path, difference: Difference) -> Iterator[Line]:
    """A line of a library elsewhere gives way to the line that calls it."""
    for place in difference.places:
        for file, line in () if place.is_old else place.lines:
            path = Path(file).resolve()
            if path.is_relative_to(root) and path.is_file():
                yield Line(path.relative_to(root).as_posix(), line)
