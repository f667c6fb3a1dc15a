"""How much memory one call takes from the frameworks' pools, which CUDA does not see."""

import gc
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import accumulate
from typing import NamedTuple

from warpgauge_bindings.pools import Pool


class Taken(NamedTuple):
    """In bytes."""

    peak: int
    leaked: int


def memory_taken(pools: Sequence[Pool], call: Callable[[], None]) -> Taken:
    """The work must have been called before."""
    first = _during(pools, call)
    if first.leaked == 0:
        return first

    # What the collector would free sooner or later is no leak, and nor is what is taken once.
    def call_and_collect() -> None:
        call()
        gc.collect()

    gc.collect()
    return Taken(*map(min, first, _during(pools, call_and_collect)))


def _during(pools: Sequence[Pool], call: Callable[[], None]) -> Taken:
    levels: list[list[int]] = [[] for _ in pools]
    with ExitStack() as recordings:
        for pool, own in zip(pools, levels, strict=True):
            recordings.enter_context(pool.recording_levels(own))
        call()
    return Taken(sum(map(_largest_rise, levels)), sum(max(e[-1] - e[0], 0) for e in levels))


def _largest_rise(levels: Sequence[int]) -> int:
    """A call first frees its last result, so the level at its start is not its floor."""
    return max(level - low for level, low in zip(levels, accumulate(levels, min), strict=True))
