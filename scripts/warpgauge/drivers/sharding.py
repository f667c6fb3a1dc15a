"""Gives the baseline the candidate's shard: two binaries may split their benchmarks differently."""

from bisect import bisect_left
from collections.abc import Sequence, Set
from itertools import takewhile
from operator import eq


def baseline_share(baseline: Sequence[str], candidate: Sequence[str], shard: Set[str]) -> list[str]:
    """The baseline's run names that go with `shard`, which is a part of the candidate's.

    A name that the candidate lacks follows the most similar one, and so joins its workload.
    """
    sorted_candidate = sorted(candidate)

    def nearest(name: str) -> str:
        position = bisect_left(sorted_candidate, name)
        neighbours = sorted_candidate[max(position - 1, 0) : position + 1]
        return max(reversed(neighbours), key=lambda each: _common_length(each, name))

    return [name for name in baseline if nearest(name) in shard]


def _common_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))
