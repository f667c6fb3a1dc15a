"""Words the notes that the readers share. A note stays short however large the file is."""

from collections.abc import Sequence
from pathlib import Path

_MAX_LISTED = 3


def some_of(items: Sequence[str]) -> str:
    """`a, b, c and 4 more`."""
    more = f" and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else ""
    return ", ".join(items[:_MAX_LISTED]) + more


def remark(path: Path, text: str, items: Sequence[str]) -> list[str]:
    """A note that `text` holds for these items of a file, or no note if there are none."""
    return [f"{path}: {text}: {some_of(items)}."] if items else []
