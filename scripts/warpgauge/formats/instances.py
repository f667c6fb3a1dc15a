"""Sorts Google Benchmark's rows by the benchmark instance that wrote them.

A name does not settle that: a repetition and a benchmark registered twice both repeat it.
"""

from dataclasses import dataclass, field
from typing import Any

from warpgauge.formats import fields

Row = dict[str, Any]
Position = tuple[float, float]

_AGGREGATE_SUFFIXES = ("mean", "median", "stddev", "cv")
COMPLEXITY_FITS = ("BigO", "RMS")


@dataclass(slots=True)
class Instance:
    """One benchmark with one set of arguments."""

    name: str
    # Its family's index and its own within it, which files have had since 2021.
    position: Position
    repetitions: list[Row] = field(default_factory=list)
    aggregates: dict[str, Row] = field(default_factory=dict)


def find_instances(rows: list[Row], native: bool) -> list[Instance]:
    """Instances of one name come in the order of their registration."""
    names = {fields.required(row, "name", str) for row in rows}
    instances: list[Instance] = []
    latest: dict[tuple[str, Position], Instance] = {}
    for row in rows:
        name, aggregate = _identify(row, names)
        position = (0, 0) if native else _position(row)
        instance = latest.get((name, position))
        if instance is None or not (
            native or _continues(instance, row, aggregate, instance is instances[-1], names)
        ):
            instance = latest[name, position] = Instance(name, position)
            instances.append(instance)
        if aggregate is None:
            instance.repetitions.append(row)
        else:
            instance.aggregates[aggregate] = row
    if native:
        return [each for instance in instances for each in _split_by_rank(instance)]
    # --benchmark_enable_random_interleaving shuffles the rows.
    return sorted(instances, key=lambda instance: instance.position)


def _position(row: Row) -> Position:
    return (
        fields.finite(row, "family_index") or 0,
        fields.finite(row, "per_family_instance_index") or 0,
    )


def _identify(row: Row, names: set[str]) -> tuple[str, str | None]:
    """A row's run name, and which aggregate it is, if any."""
    name = row["name"]
    run_type = row.get("run_type")
    if run_type == "iteration":
        return fields.optional(row, "run_name", str) or name, None
    stem, _, suffix = name.rpartition("_")
    if run_type == "aggregate":
        aggregate = fields.optional(row, "aggregate_name", str) or suffix
        return fields.optional(row, "run_name", str) or stem, aggregate
    # Before 2018 only the suffix tells. A lone `reduce_mean` is a benchmark, so ask for siblings.
    if suffix in _AGGREGATE_SUFFIXES and {f"{stem}_mean", f"{stem}_stddev"} <= names:
        return stem, suffix
    if suffix in COMPLEXITY_FITS and ("real_time" not in row or f"{stem}_RMS" in names):
        return stem, suffix
    return name, None


def _continues(
    instance: Instance, row: Row, aggregate: str | None, adjacent: bool, names: set[str]
) -> bool:
    """Whether the row is more of `instance`, which has its name, rather than of a namesake."""
    if aggregate is not None:
        return aggregate not in instance.aggregates
    if instance.aggregates:
        return not instance.repetitions
    if row.get("repetition_index") is not None:
        return row.get("repetition_index") != instance.repetitions[0].get("repetition_index")
    # Before 2018, repetitions that worked were always followed by their mean.
    is_repeated = "run_type" in row or "error_occurred" in row or f"{instance.name}_mean" in names
    return adjacent and is_repeated


def _split_by_rank(instance: Instance) -> list[Instance]:
    """Parts the namesakes in warpgauge's file, which holds the rows of several processes.

    Indices depend on the filter that a process ran with, so only their order within it counts.
    """
    if len(instance.repetitions) < 2:
        return [instance]
    by_process: dict[str, dict[Position, list[Row]]] = {}
    for row in instance.repetitions:
        positions = by_process.setdefault(str(row.get("process_id")), {})
        positions.setdefault(_position(row), []).append(row)
    ranked = [Instance(instance.name, (0, 0)) for _ in range(max(map(len, by_process.values())))]
    for positions in by_process.values():
        for each, position in zip(ranked, sorted(positions), strict=False):
            each.repetitions += positions[position]
    return ranked
