"""Lines up a benchmark's workloads by problem size."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from warpgauge.model.axes import Axes
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.sweeps import Sweep, are_numbers, in_order
from warpgauge.show.report.versions import is_version_axis


@dataclass(eq=False)
class Sizes:
    """Workloads of one benchmark on one GPU that differ only along `axes`, smallest first."""

    axes: list[str]  # several where they change together, as the listed shapes of a GEMM do
    sweeps: list[Sweep]

    @property
    def held(self) -> Axes:
        return {axis: v for axis, v in self.sweeps[0].fixed.items() if axis not in self.axes}


def line_up(sweeps: Sequence[Sweep], choices: Choices) -> list[Sizes]:
    """`sweeps` have one benchmark, GPU and set of workload axes."""
    values = {axis: in_order(each.fixed[axis] for each in sweeps) for axis in sweeps[0].fixed}
    varying = [axis for axis in values if len(values[axis]) > 1]
    sizes = [axis for axis in varying if not is_version_axis(axis, choices.versions, tuning=False)]
    numeric, x_axis = [axis for axis in sizes if are_numbers(values[axis])], choices.x
    along = (
        x_axis if x_axis in varying else max(numeric, key=lambda a: len(values[a]), default=None)
    )
    if along is None:
        return []
    axes = [along]
    lines = _lines(sweeps, axes)
    if along in numeric and any(len(line) == 1 for line in lines):
        # The sizes are not a grid, and one axis alone would leave workloads out.
        axes = numeric
        lines = _lines(sweeps, axes)

    def size(sweep: Sweep) -> tuple[float, ...]:
        order = [values[axis].index(sweep.fixed[axis]) for axis in (along, *axes)]
        point = sweep.fastest
        if len(axes) == 1 or along == x_axis or point.quantity is None:
            return tuple(order)
        # The work comes from rounded rates, so equal amounts differ in their last digits.
        return (float(f"{point.work.get(point.quantity, 0):.3g}"), *order)

    return [Sizes(axes, sorted(line, key=size)) for line in lines if len(line) > 1]


def _lines(sweeps: Sequence[Sweep], axes: Sequence[str]) -> list[list[Sweep]]:
    lines: dict[object, list[Sweep]] = defaultdict(list)
    for sweep in sweeps:
        lines[frozenset(item for item in sweep.fixed.items() if item[0] not in axes)].append(sweep)
    return list(lines.values())


def sizes_of(sweep: Sweep) -> Sizes:
    """For a sweep of another tool's file, which runs along a size already."""
    (axis,) = sweep.axes
    parts = [
        replace(sweep, fixed=sweep.fixed | {axis: value}, axes=[], points=[point], unmeasured=[])
        for (value,), point in sweep.fastest_by(axis).items()
    ]
    order = sweep.values(axis)
    return Sizes([axis], sorted(parts, key=lambda each: order.index(each.fixed[axis])))
