"""Versions of one kernel along the axis that they share, a line each."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from warpgauge.show.report.plots.highlights import SHIPPED, changes, draw_libraries, star_of
from warpgauge.show.report.plots.scales import NEAR_BEST, TimeScale, ValueScale
from warpgauge.show.report.plots.style import (
    LEGEND_CHARACTERS,
    MOST_SERIES,
    Canvas,
    LegendEntry,
    shorten,
    version_style,
)
from warpgauge.show.report.points import Point
from warpgauge.show.report.sweeps import in_order
from warpgauge.show.report.versions import Versions
from warpgauge.show.report.wording import format_cost, format_value
from warpgauge.text import format_time


def draw_versions(versions: Versions, caption: str) -> Figure:
    """A version that lacks the axis is a level line. The legend is the ranking."""
    axis, workload = versions.axis, versions.workload
    assert axis
    ranked = versions.ranked[:MOST_SERIES]
    if len(ranked) < len(versions.sweeps):
        caption += f" · the fastest {len(ranked)} of {len(versions.sweeps)}"
    shown = {label: each for label, each in versions.sweeps.items() if label in dict(ranked)}
    swept = {label: each for label, each in shown.items() if axis in each.axes}
    if further := list(dict.fromkeys(a for each in swept.values() for a in each.axes if a != axis)):
        caption += f" · best over {', '.join(further)}"
    lines = {label: each.envelope(axis) for label, each in swept.items()}
    drawn = [point for line in lines.values() for point in line] + [each for _, each in ranked]
    shipped = [each.shipped for each in swept.values() if each.shipped]
    values = [each.configuration.axes.get(axis) for each in drawn + shipped]
    x = ValueScale(in_order(value for value in values if value is not None) or [""])
    best = ranked[0][1]
    # Zooming in on the winner would squeeze whole versions into the compressed band.
    is_close = workload.tuned and ranked[-1][1].time_us <= NEAR_BEST * best.time_us
    others = [each.time_us for each in workload.references + shipped]
    y = TimeScale([each.time_us for each in drawn], others, zoom=is_close)
    canvas = Canvas(workload.title, caption)
    axes = canvas.panel(3.1, 0.55)

    def plot(points: Sequence[Point], **style: Any) -> Any:
        placed = [each for each in points if axis in each.configuration.axes]
        places = sorted((x(each.configuration.axes[axis]), y(each.time_us)) for each in placed)
        return axes.plot([at for at, _ in places], [height for _, height in places], **style)[0]

    legend: list[LegendEntry] = []
    for label, fastest in ranked:
        style = version_style(list(shown).index(label))
        if label in lines:
            handle = plot(lines[label], lw=1.7, ms=5.5, ls="-" if x.numeric else "", **style)
        else:
            handle = axes.axhline(y(fastest.time_us), color=style["color"], lw=1.7)
        result = _result(fastest, best, axis) if workload.tuned else ""
        legend.append((handle, shorten(label, LEGEND_CHARACTERS - len(result)) + result))
    legend += draw_libraries(axes, y, workload.references, best)
    if workload.tuned and axis in best.configuration.axes:
        legend.append((plot([best], zorder=7, **star_of(best)), "best"))
    if shipped:
        cost = f": {format_cost(shipped[0].cost(best))}" if len(shipped) == 1 else ""
        legend.append(
            (plot(shipped, zorder=6, **SHIPPED), f"shipped{cost * (best not in shipped)}")
        )
    for found in changes([point for line in lines.values() for point in line]):
        legend.append((plot(found.points, zorder=8, **found.style), found.label))
    y.label_times(axes)
    if workload.tuned:
        y.label_rates(axes, best)
    x.label(axes, next(iter(swept.values()), workload).axis_title(axis))
    return canvas.finish(legend)


def _result(fastest: Point, best: Point, axis: str) -> str:
    """`: 41.2 µs at 256, +3.0%`."""
    value = fastest.configuration.axes.get(axis)
    at = "" if value is None else f" at {shorten(format_value(value), 10)}"
    cost = "" if fastest is best else f", {format_cost(fastest.cost(best))}"
    return f": {format_time(fastest.time_us)}{at}{cost}"
