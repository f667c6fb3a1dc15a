"""Ranges of device addresses. Nothing here touches a GPU."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def overlaps(self, other: "Span") -> bool:
        return max(self.start, other.start) < min(self.end, other.end)

    def widened(self, by: int) -> "Span":
        return Span(self.start - by, self.end + by)


def without(spans: Iterable[Span], removed: Iterable[Span]) -> list[Span]:
    """The parts of `spans`, which do not overlap, that lie in none of `removed`. In order."""
    cuts: list[Span] = []
    for cut in sorted(each for each in removed if each.size):
        if cuts and cut.start <= cuts[-1].end:
            cuts[-1] = Span(cuts[-1].start, max(cut.end, cuts[-1].end))
        else:
            cuts.append(cut)
    parts = []
    for start, end in sorted(spans):
        at = bisect_right(cuts, start, key=lambda each: each.end)
        while at < len(cuts) and cuts[at].start < end:
            parts.append(Span(start, cuts[at].start))
            start, at = cuts[at].end, at + 1
        parts.append(Span(start, end))
    return [part for part in parts if part.size > 0]
