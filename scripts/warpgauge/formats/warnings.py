"""Groups the warnings of many processes, so that each kind is read once."""

import re
from collections import defaultdict
from collections.abc import Iterable

_SHARE = re.compile(r"\b(\d{1,15}) of (\d{1,15})\b")
_NUMBER = re.compile(r"\d+(\.\d+)?")


def summed(warnings: Iterable[object]) -> list[str]:
    """Joins the warnings that differ only in a count such as `3 of 120 rounds`, and adds it up."""
    by_wording: dict[str, list[str]] = defaultdict(list)
    for text in map(str, warnings):
        by_wording[_SHARE.sub("", text, count=1)].append(text)
    joined = []
    for texts in by_wording.values():
        shares = [match for text in texts if (match := _SHARE.search(text))]
        part, whole = (sum(int(match[group]) for match in shares) for group in (1, 2))
        joined.append(_SHARE.sub(f"{part} of {whole}", texts[0], count=1))
    return joined


def wording_of(warning: str) -> str:
    return _NUMBER.sub("", warning)


def grouped(warnings: Iterable[object]) -> list[str]:
    """As `summed`, and one warning stands for all that differ from it only in their numbers."""
    by_wording: dict[str, list[str]] = defaultdict(list)
    for text in summed(warnings):
        by_wording[wording_of(text)].append(text)
    return [
        first + f" (and {len(others):,} more like it)" * bool(others)
        for first, *others in by_wording.values()
    ]
