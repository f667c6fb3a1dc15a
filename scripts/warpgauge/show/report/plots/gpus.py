"""One workload on several GPUs."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from warpgauge.show.report.plots.highlights import changes
from warpgauge.show.report.plots.processes import draw_rows, row_of
from warpgauge.show.report.plots.scales import TimeScale, ValueScale
from warpgauge.show.report.plots.style import Canvas, LegendEntry, shorten, version_style
from warpgauge.show.report.points import Point
from warpgauge.show.report.sweeps import Sweep, in_order
from warpgauge.show.report.wording import format_cost, format_value
from warpgauge.text import format_time


def draw_gpus(sweeps: Sequence[Sweep], caption: str, along_axis: bool) -> Figure:
    """Tuning curves are each drawn over their own best, so that their shapes can be compared.

    Without an axis to draw along, each GPU is a row with its best time.
    """
    first = sweeps[0]
    if not along_axis:
        rows = [row_of(sweep.fastest, sweep.gpu) for sweep in sweeps]
        return draw_rows(rows, first.title, caption)
    axis = first.axes[0]
    x = ValueScale(in_order(value for sweep in sweeps for value in sweep.values(axis)))
    # By each point that is drawn, and by the slower ones at its value of the axis.
    places: dict[Point, tuple[float, float]] = {}
    for sweep in sweeps:
        fastest = sweep.fastest_by(axis)
        for point in sweep.points:
            value = point.configuration.axes[axis]
            height = fastest[value,].time_us / (sweep.best.time_us if sweep.best else 1)
            places[point] = x(value), height
    curves = [sorted({places[point] for point in sweep.points}) for sweep in sweeps]
    y = TimeScale([height for curve in curves for _, height in curve], zoom=first.tuned)
    canvas = Canvas(first.title, caption)
    axes = canvas.panel(2.75, 0.55, right=0.3)
    legend: list[LegendEntry] = []
    for index, (sweep, curve) in enumerate(zip(sweeps, curves, strict=True)):
        (line,) = axes.plot(
            [position for position, _ in curve],
            [y(height) for _, height in curve],
            ls=("-", "--", "-.")[index % 3] if x.numeric else "",
            lw=1.6,
            ms=5.5,
            **version_style(index),
        )
        label = sweep.gpu
        if best := sweep.best:
            value = format_value(best.configuration.axes[axis])
            label = f"{shorten(label, 25)}: {format_time(best.time_us)} at {value}"
        legend.append((line, label))
    for found in changes(list(places)):
        xs, heights = zip(*(places[point] for point in found.points), strict=True)
        legend.append((axes.plot(xs, list(map(y, heights)), **found.style)[0], found.label))
    if first.tuned:
        y.label(axes, [format_cost(tick - 1) for tick in y.ticks()], "time over that GPU's best")
    else:
        y.label_times(axes)
    x.label(axes, first.axis_title(axis))
    return canvas.finish(legend)
