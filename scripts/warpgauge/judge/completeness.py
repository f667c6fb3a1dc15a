"""Finds what is lost from a side: interrupted runs and absent shards."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from warpgauge.model.run import Group

_MAX_LISTED_SHARDS = 10


def incomplete_runs(group: Group, side: str) -> list[str]:
    return [
        f"The {side} run did not complete: {run.path}." for run in group.runs if not run.completed
    ]


def share_of_suite(groups: Sequence[Group]) -> float:
    """Below 1 where some shards are judged elsewhere, and need their part of the false alarms."""
    shares = [len(found) / total for each in groups for (_, total), found in _shards(each).items()]
    return max(min(shares, default=1.0), 1e-6)


def lost_shards(group: Group, side: str) -> list[str]:
    present = _shards(group)
    problems = []
    if len(present) > 1 and any(len(indices) < count for (_, count), indices in present.items()):
        problems.append(
            f"The {side} mixes shards of different runs on {group.label}: "
            "their filters, axes or counts of shards differ."
        )
    for (_, count), indices in present.items():
        if len(indices) < count:
            lost = (str(index) for index in range(1, count + 1) if index not in indices)
            listed = ", ".join(islice(lost, _MAX_LISTED_SHARDS))
            more = ", …" if count - len(indices) > _MAX_LISTED_SHARDS else ""
            problems.append(f"The {side} lacks shard {listed}{more} of {count} on {group.label}.")
    return problems


def _shards(group: Group) -> dict[tuple[str, int], set[int]]:
    """The numbers of those that are present, by their plan and their total."""
    present = defaultdict(set)
    for shard in filter(None, (run.shard for run in group.runs)):
        present[shard.plan, shard.total].add(shard.number)
    return present
