"""Finds what is lost from a side: interrupted runs and absent shards."""

from collections import defaultdict
from itertools import islice

from warpgauge.model.run import Group

_MAX_LISTED_SHARDS = 10


def incomplete_runs(group: Group, side: str) -> list[str]:
    return [
        f"The {side} run did not complete: {run.path}."
        for run in group.runs
        if run.native and run.context.get("completed") is False
    ]


def lost_shards(group: Group, side: str) -> list[str]:
    present: dict[tuple[str, int], set[int]] = defaultdict(set)
    for run in group.runs:
        if run.native and (shard := run.context.get("shard")):
            present[str(shard.get("plan")), shard["count"]].add(shard["index"])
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
