"""What one plot shows: the points of a workload, and which of them stand out."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from warpgauge.report.points import Point
from warpgauge.report.wording import describe
from warpgauge.results import Axes, AxisValue, Configuration, Workload
from warpgauge.results.plateau import as_good_as_best


@dataclass(eq=False)
class Sweep:
    """Configurations of one benchmark on one GPU that differ only along `axes`."""

    gpu: str
    benchmark: str
    fixed: Axes
    axes: list[str]  # the first is drawn along x
    # The axes leave the job alone, so that the best, the plateau and costs have a meaning.
    tuned: bool
    points: list[Point]
    unmeasured: list[Configuration] = field(default_factory=list)
    references: list[Point] = field(default_factory=list)

    @property
    def name(self) -> str:
        return Workload(self.benchmark, self.fixed).name

    @property
    def configurations(self) -> list[Configuration]:
        return [point.configuration for point in self.points] + self.unmeasured

    @property
    def title(self) -> str:
        return "  ".join(filter(None, [self.benchmark, describe(self.fixed)]))

    @cached_property
    def best(self) -> Point | None:
        return fastest(self.points) if self.tuned and self.axes else None

    @property
    def leading(self) -> Point | None:
        """The point that stands for the sweep: its best, or its only one."""
        return self.points[0] if len(self.points) == 1 else self.best

    @property
    def remarks(self) -> Counter[str]:
        return Counter(remark for point in self.points for remark in point.remarks)

    @cached_property
    def plateau(self) -> list[Point]:
        best = self.best
        return [point for point in self.points if best and on_plateau(point, best)]

    @cached_property
    def heuristic(self) -> Point | None:
        return fastest(point for point in self.points if point.configuration.heuristic)

    @cached_property
    def shipped(self) -> Point | None:
        return fastest(point for point in self.points if point.configuration.shipped)

    @cached_property
    def marked(self) -> dict[str, Point]:
        """The fastest point under each label given at registration."""
        slowest_first = sorted(self.points, key=lambda point: -point.time_us)
        return {mark: point for point in slowest_first for mark in point.marks}

    @property
    def envelope(self) -> list[Point]:
        """The fastest point at each value of the first axis that was swept in full.

        The heuristic may add a block for just one value of another axis, which reads as a spike.
        """
        axis = self.axes[0]
        swept = {each.axes[axis] for each in self.configurations if not each.heuristic_only}
        fastest_at = self.fastest_by(axis)
        in_full = [point for (value,), point in fastest_at.items() if value in swept]
        return in_full if in_full and len(self.axes) > 1 else list(fastest_at.values())

    def values(self, axis: str) -> list[AxisValue]:
        return in_order(each.axes[axis] for each in self.configurations)

    def axis_title(self, axis: str) -> str:
        return f"{axis} (threads)" if axis in self.points[0].configuration.block_axes else axis

    def setting(self, point: Point) -> str:
        """`block=256, items=2`."""
        return describe({axis: point.configuration.axes[axis] for axis in self.axes})

    def fastest_by(self, *axes: str) -> dict[tuple[AxisValue, ...], Point]:
        """Reduces the sweep to `axes`: the fastest point at each combination of their values."""
        slowest_first = sorted(self.points, key=lambda point: point.time_us)[::-1]
        return {
            tuple(point.configuration.axes[axis] for axis in axes): point for point in slowest_first
        }


def fastest(points: Iterable[Point]) -> Point | None:
    return min(points, key=lambda point: point.time_us, default=None)


def on_plateau(point: Point, best: Point) -> bool:
    return as_good_as_best(
        point.time_us, point.estimate.error_us, best.time_us, best.estimate.error_us
    )


def influence(points: Sequence[Point], axis: str) -> float:
    """What a wrong value of `axis` costs at worst, with the other axes tuned, as a ratio."""
    least: dict[AxisValue, float] = defaultdict(lambda: math.inf)
    for point in points:
        value = point.configuration.axes[axis]
        least[value] = min(least[value], point.time_us)
    return max(least.values(), default=1) / min(least.values(), default=1)


def in_order(values: Iterable[AxisValue]) -> list[AxisValue]:
    """Distinct values: numbers ascending, and text as declared."""
    distinct = list(dict.fromkeys(values))
    return sorted(distinct) if are_numbers(distinct) else distinct


def are_numbers(values: Iterable[AxisValue]) -> bool:
    return all(not isinstance(value, str) and abs(value) < 1e100 for value in values)
