"""The points that stand out in a sweep, with the same symbol and words in every plot."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from warpgauge.show.report.plots.style import (
    GREEN,
    INK,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    LegendEntry,
    shorten,
)
from warpgauge.show.report.points import Point
from warpgauge.show.report.sweeps import Sweep
from warpgauge.show.report.wording import format_cost, format_value
from warpgauge.text import counted, format_time

_RING = {"ls": "", "mfc": "none", "mew": 1.6}
_SOLID = {"ls": "", "mec": "white", "mew": 0.7}
BEST = _SOLID | {"marker": "*", "color": GREEN, "ms": 16}
HEURISTIC = _RING | {"marker": "D", "color": ORANGE, "ms": 10.5}
SHIPPED = _RING | {"marker": "s", "color": INK, "ms": 13, "mew": 1.2}
MARKED = [_RING | {"marker": marker, "color": PURPLE, "ms": 13} for marker in "oph"]
VERDICTS = {
    "regression": _SOLID | {"marker": "^", "color": VERMILION, "ms": 10},
    "improvement": _SOLID | {"marker": "v", "color": GREEN, "ms": 10},
}
MOST_MARKS = 6
_LIBRARY_LINES = ((INK, ":"), (PURPLE, "-."), (SKY, "--"))


@dataclass(frozen=True)
class Highlight:
    name: str
    points: list[Point]
    style: dict[str, Any]
    label: str


def highlights(sweep: Sweep) -> list[Highlight]:
    found = []
    if best := sweep.best:
        label = f"best: {_at(sweep, best)}, {format_time(best.time_us)}"
        found.append(Highlight("best", [best], BEST, label))
        named = [("occupancy heuristic", sweep.heuristic, HEURISTIC)]
        named.append(("shipped", sweep.shipped, SHIPPED))
        for index, (mark, marked) in enumerate(list(sweep.marked.items())[:MOST_MARKS]):
            named.append((shorten(mark, 24), marked, MARKED[index % len(MARKED)]))
        for name, point, style in named:
            if point:
                cost = "the best" if point is best else format_cost(point.cost(best))
                found.append(
                    Highlight(name, [point], style, f"{name}: {_at(sweep, point)}, {cost}")
                )
    return found + changes(sweep.points)


def star_of(best: Point) -> dict[str, Any]:
    """Large enough to show behind a verdict's mark."""
    return BEST | {"ms": 23} if best.verdict in VERDICTS else BEST


def changes(points: Sequence[Point]) -> list[Highlight]:
    """The regressions and the improvements among `points`."""
    return [
        Highlight(verdict, changed, style, counted(len(changed), verdict))
        for verdict, style in VERDICTS.items()
        if (changed := [point for point in points if point.verdict == verdict])
    ]


def leading_changes(groups: Iterable[Sequence[Point]]) -> list[Highlight]:
    """For plots with one place for each group: one point for each verdict in it.

    That is the shipped one, else the fastest.
    """
    found = [each for points in groups for each in changes(points)]
    return [
        Highlight(
            verdict,
            [
                min(each.points, key=lambda p: (not p.configuration.shipped, p.time_us))
                for each in alike
            ],
            style,
            counted(sum(len(each.points) for each in alike), verdict),
        )
        for verdict, style in VERDICTS.items()
        if (alike := [each for each in found if each.name == verdict])
    ]


def library_style(index: int) -> dict[str, Any]:
    colour, dashes = _LIBRARY_LINES[index % len(_LIBRARY_LINES)]
    return {"color": colour, "ls": dashes, "lw": 1.4}


def draw_libraries(
    axes: Any, height: Callable[[float], float], libraries: Sequence[Point], best: Point | None
) -> list[LegendEntry]:
    """A level line at each library call's time."""
    legend = []
    for index, point in enumerate(libraries):
        label = f"{shorten(point.configuration.benchmark, 27)}: {format_time(point.time_us)}"
        label += f", {format_cost(point.cost(best))}" if best else ""
        legend.append((axes.axhline(height(point.time_us), **library_style(index)), label))
    return legend


def _at(sweep: Sweep, point: Point) -> str:
    """Names the axes where there is room; else gives their values in the subtitle's order."""
    setting = sweep.setting(point)
    values = (format_value(point.configuration.axes[axis]) for axis in sweep.axes)
    return setting if len(sweep.axes) == 1 and len(setting) <= 20 else " × ".join(values)
