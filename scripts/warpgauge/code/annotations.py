"""What got worse, by the line of the repository on which a pull request should show it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from warpgauge.code.locations import first_within
from warpgauge.code.model import CodeDiff, Kind, Line
from warpgauge.code.names import shortened
from warpgauge.log import MOST_ANNOTATIONS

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
            lines = (line for place in each.places if not place.is_old for line in place.lines)
            if line := first_within(root, lines):
                text = f"{short[kernel.name]}, {kernel.architecture}: {each.text}"
                remarks[line][text] = each in failures
    ranked = sorted(remarks.items(), key=lambda item: not any(item[1].values()))
    for line, found in ranked[:MOST_ANNOTATIONS]:
        texts = sorted(found, key=lambda text: not found[text])[:_MOST_REMARKS]
        yield Annotation(*line, texts, any(found.values()))
