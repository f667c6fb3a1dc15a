"""Gives the baseline the candidate's shard: two binaries may split their benchmarks differently."""

from bisect import bisect_left
from collections.abc import Sequence, Set
from itertools import takewhile
from operator import eq

from warpgauge.drivers.binary import Binary
from warpgauge.errors import ExitCode, WarpgaugeError


def baseline_share(baseline: Binary, candidate: Binary) -> list[str]:
    """The baseline's run names in this shard. Every name is in exactly one shard."""
    flags = candidate.flags
    whole = [*flags.common, *flags.filter]
    shard = set(candidate.list_names([*whole, *flags.shard]))
    share = _share(baseline.list_names(whole), sorted(candidate.list_names(whole)), shard)
    if not share:
        raise WarpgaugeError(
            f"{baseline.path} has no benchmark in shard {flags.shard[-1]}, so nothing was compared",
            ExitCode.BROKEN,
        )
    return share


def _share(baseline: Sequence[str], sorted_candidate: Sequence[str], shard: Set[str]) -> list[str]:
    """A name that the candidate lacks follows the most similar one, and so joins its workload."""

    def nearest(name: str) -> str:
        position = bisect_left(sorted_candidate, name)
        neighbours = sorted_candidate[max(position - 1, 0) : position + 1]
        return max(reversed(neighbours), key=lambda each: _common_length(each, name))

    return [name for name in baseline if nearest(name) in shard]


def _common_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))
