"""What one plot shows: the points of a workload, and which of them stand out."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from warpgauge.model.axes import Axes, AxisValue
from warpgauge.model.configuration import Configuration, Workload
from warpgauge.show.report.card import Card
from warpgauge.show.report.points import Point
from warpgauge.show.report.rates import Quantity
from warpgauge.show.report.wording import describe, title_of

# Combinations are taken for a list when they fill no more than this share of their grid, or are
# this few and leave a gap in it. Restrictions such as `x * y <= 1024` leave more.
_LISTED_SHARE, _FEW_LISTED = 0.5, 5
_LONGEST_LIST = 60  # More are a search of a large space, whose best at each value is a curve.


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
    references: list[Point] = field(default_factory=list)  # each library call at its best
    card: Card = field(default_factory=Card)

    @property
    def name(self) -> str:
        return Workload(self.benchmark, self.fixed).name

    @property
    def configurations(self) -> list[Configuration]:
        return [point.configuration for point in self.points] + self.unmeasured

    @property
    def title(self) -> str:
        return title_of(self.benchmark, self.fixed)

    @property
    def is_library(self) -> bool:
        return any(point.reference_for for point in self.points)

    @property
    def is_bandwidth_in_l2(self) -> bool:
        """Whether its rate is a bandwidth that must not be read as DRAM traffic."""
        point = self.fastest
        return point.quantity is Quantity.BYTES and self.card.may_stay_in_l2(point.work)

    @cached_property
    def fastest(self) -> Point:
        return min(self.points, key=lambda point: point.configuration.rank)

    @property
    def best(self) -> Point | None:
        return self.fastest if self.tuned and self.axes and self.points else None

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

    def is_listed(self, axes: Sequence[str]) -> bool:
        """Whether `axes` take a few chosen combinations, as from `tune_list`, and not a grid.

        Result files do not say, so the share of the grid that was filled decides.
        """
        filled = len(self._combinations(axes))
        grid = math.prod(len(self._combinations([axis])) for axis in axes)
        return filled < grid and (filled <= _LISTED_SHARE * grid or filled <= _FEW_LISTED)

    @cached_property
    def has_curve(self) -> bool:
        """Whether the first axis is a range of numbers that was swept, whatever the others do."""
        if not self.axes or not are_numbers(self.values(self.axes[0])):
            return False
        along, rest = (len(self._combinations(axes)) for axes in (self.axes[:1], self.axes[1:]))
        filled = len(self._combinations(self.axes))
        is_crossed = filled >= 2 * rest and filled > _LISTED_SHARE * along * rest
        return along > 1 and (is_crossed or filled > _LONGEST_LIST)

    def _combinations(self, axes: Sequence[str]) -> set[tuple[AxisValue, ...]]:
        """Those that the benchmark asked for, without the blocks that the heuristic added."""
        asked = [each.axes for each in self.configurations if not each.heuristic_only]
        return {tuple(each[axis] for axis in axes) for each in asked}

    def envelope(self, axis: str) -> list[Point]:
        """The fastest point at each value of `axis` that was swept in full.

        The heuristic may add a block for just one value of another axis, which reads as a spike.
        """
        swept = {each.axes[axis] for each in self.configurations if not each.heuristic_only}
        fastest_at = self.fastest_by(axis)
        in_full = [point for (value,), point in fastest_at.items() if value in swept]
        return in_full if in_full and len(self.axes) > 1 else list(fastest_at.values())

    def values(self, axis: str) -> list[AxisValue]:
        return in_order(each.axes[axis] for each in self.configurations)

    def axis_title(self, axis: str) -> str:
        return f"{axis} (threads)" if axis in self.points[0].configuration.block_axes else axis

    def setting(self, point: Point) -> str:
        """`items=2, block=256`, in the order of the registration."""
        return describe({a: v for a, v in point.configuration.axes.items() if a in self.axes})

    def fastest_by(self, *axes: str) -> dict[tuple[AxisValue, ...], Point]:
        """Reduces the sweep to `axes`: the fastest point at each combination of their values."""
        slowest_first = sorted(self.points, key=lambda point: point.time_us)[::-1]
        return {
            tuple(point.configuration.axes[axis] for axis in axes): point for point in slowest_first
        }


def fastest(points: Iterable[Point]) -> Point | None:
    return min(points, key=lambda point: point.time_us, default=None)


def on_plateau(point: Point, best: Point) -> bool:
    return point.configuration.estimate.ties_with(best.configuration.estimate)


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
