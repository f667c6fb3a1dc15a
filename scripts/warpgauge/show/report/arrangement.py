"""Arranges a GPU's configurations into sweeps, choosing the axis to draw along."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from warpgauge.model.axes import Axes
from warpgauge.model.configuration import Configuration
from warpgauge.model.run import Group
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.points import Point, is_registered
from warpgauge.show.report.sweeps import Sweep, are_numbers, influence
from warpgauge.show.report.versions import is_version_axis

_MOST_LIBRARIES = 6  # on one plot


def arrange(
    group: Group, points: Mapping[str, Point], choices: Choices
) -> tuple[list[Sweep], list[str]]:
    """The group's sweeps in file order, and a note wherever the axis had to be guessed."""
    families: dict[object, list[Configuration]] = defaultdict(list)
    for each in group.configurations.values():
        families[each.benchmark, frozenset(each.workload), frozenset(each.tuning)].append(each)
    sweeps, notes = [], []
    for family in families.values():
        along, guessed = _workload_axis_to_follow(family, choices)
        if guessed:
            others = ", ".join(_varying(family, family[0].workload))
            notes.append(
                f"{family[0].benchmark} is drawn along {along}; --x chooses among {others}"
            )
        sweeps += _split(group.label, family, points, along, choices)
    _attach_references(sweeps, [point for point in points.values() if point.reference_for])
    return sweeps, notes


def _varying(configurations: Sequence[Configuration], axes: Axes) -> dict[str, int]:
    """The number of values of each axis that has several."""
    counts = {axis: len({each.axes[axis] for each in configurations}) for axis in axes}
    return {axis: count for axis, count in counts.items() if count > 1}


def _workload_axis_to_follow(
    family: Sequence[Configuration], choices: Choices
) -> tuple[str | None, bool]:
    """Other tools' files declare no tuning axis, and would give one plot per row without this."""
    first, x_axis = family[0], choices.x
    if is_registered(first) or x_axis in first.tuning:
        return None, False
    if x_axis in first.workload:
        return x_axis, False
    if _varying(family, first.tuning):
        return None, False
    counts = _varying(family, first.workload)
    counts = {
        axis: n
        for axis, n in counts.items()
        if not is_version_axis(axis, choices.versions, tuning=False)
    }
    return max(counts, key=counts.__getitem__, default=None), len(counts) > 1


def _split(
    gpu: str,
    family: Sequence[Configuration],
    points: Mapping[str, Point],
    along: str | None,
    choices: Choices,
) -> list[Sweep]:
    members: dict[object, list[Configuration]] = defaultdict(list)
    fixed: dict[object, Axes] = {}
    for each in family:
        held = {a: v for a, v in each.axes.items() if a != along} if along else each.workload
        key = frozenset(held.items())
        members[key].append(each)
        fixed[key] = held
    measured = [points[each.name] for each in family if each.measured]
    # One order for the whole benchmark, so that its plots can be read against each other.
    axes = [along] if along else _tuning_axes(family, measured, choices)
    return [
        Sweep(
            gpu,
            family[0].benchmark,
            fixed[key],
            axes,
            tuned=along is None,
            points=[points[each.name] for each in configurations if each.measured],
            unmeasured=[each for each in configurations if not each.measured],
        )
        for key, configurations in members.items()
    ]


def _tuning_axes(
    family: Sequence[Configuration], points: Sequence[Point], choices: Choices
) -> list[str]:
    """The axis asked for, else the block's, else a numeric one; then the rest by influence."""
    counts = _varying(family, family[0].tuning) or dict.fromkeys(family[0].tuning, 1)
    if not counts:
        return []
    first = max(
        counts,
        key=lambda axis: (
            axis == choices.x,
            not is_version_axis(axis, choices.versions, tuning=True),
            axis in family[0].block_axes,
            are_numbers(each.tuning[axis] for each in family),
        ),
    )
    others = [axis for axis in counts if axis != first]
    return [first, *sorted(others, key=lambda axis: -influence(points, axis))]


def _attach_references(sweeps: Sequence[Sweep], references: Sequence[Point]) -> None:
    for sweep in sweeps:
        libraries: dict[str, list[Point]] = defaultdict(list)
        for point in references:
            is_same_job = sweep.fixed == point.configuration.workload
            if is_same_job and sweep.benchmark in point.reference_for and point not in sweep.points:
                libraries[point.configuration.benchmark].append(point)
        best = [min(points, key=lambda point: point.time_us) for points in libraries.values()]
        sweep.references = best[:_MOST_LIBRARIES]
