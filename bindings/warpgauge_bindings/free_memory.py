"""Overwrites the memory that a framework holds and no array uses.

Work that reads a new array then finds no earlier result in it, and a write outside an array shows.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from warpgauge_bindings import _native
from warpgauge_bindings.pools import Pool
from warpgauge_bindings.spans import Span, without

# NaN or a huge value in every real type. Neighbours differ, so that a copy of one to another shows.
_FILLERS = range(0xFF, 0xDF, -1)
# For what must read the same wherever it lies.
NAN_ALONE = (0xFF,)


class FreeMemory:
    def __init__(self, pools: Callable[[], Sequence[Pool]]) -> None:
        self._pools = pools
        self._recordings = ExitStack()
        self._fillers: dict[Span, int] = {}
        self._arrays: list[Span] = []

    def overwrite(self, fillers: Sequence[int] = _FILLERS) -> None:
        segments: list[Span] = []
        self._arrays = []
        for pool in self._pools():
            held, arrays = pool.layout()
            segments += held
            self._arrays += arrays
        gaps = without(segments, self._arrays)
        self._fillers = {gap: fillers[i % len(fillers)] for i, gap in enumerate(gaps)}
        _native.fill([(gap.start, gap.size, filler) for gap, filler in self._fillers.items()])

    def begin_watch(self) -> None:
        self.overwrite()
        for pool in self._pools():
            self._recordings.enter_context(pool.recording_into(self._arrays))

    def end_watch(self) -> str:
        """Describes a write next to an array since begin_watch(), or gives nothing."""
        self.close()
        gaps = list(self._fillers)
        ending = {array.end: array for array in self._arrays}
        starting = {array.start: array for array in self._arrays}
        for part in without(gaps, self._arrays):
            gap = gaps[bisect_right(gaps, part.start, key=lambda each: each.start) - 1]
            filler, size = bytes([self._fillers[gap]]), min(part.size, _native.guard_bytes())
            array = ending.get(part.start)
            if array and (rest := _native.read_memory(part.start, size).lstrip(filler)):
                return _overrun("past the end of", array, array.size + size - len(rest))
            array = starting.get(part.end)
            if array and (rest := _native.read_memory(part.end - size, size).rstrip(filler)):
                return _overrun("before the start of", array, len(rest) - size - 1)
        return ""

    def close(self) -> None:
        self._recordings.close()


def _overrun(where: str, array: Span, offset: int) -> str:
    return f"the work wrote {where} an array of {array.size} bytes (byte offset {offset})"
