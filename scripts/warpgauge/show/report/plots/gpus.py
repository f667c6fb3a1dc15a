"""One workload on several GPUs."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from warpgauge.show.report.plots.processes import draw_rows
from warpgauge.show.report.plots.scales import TimeScale, ValueScale
from warpgauge.show.report.plots.style import BLUE, Canvas, LegendEntry, series_style, shorten
from warpgauge.show.report.sweeps import Sweep, in_order
from warpgauge.show.report.wording import format_cost, format_value
from warpgauge.text import format_time


def draw_gpus(sweeps: Sequence[Sweep], caption: str, along_axis: bool) -> Figure:
    """Tuning curves are each drawn over their own best, so that their shapes can be compared.

    Without an axis to draw along, each GPU is a row with its best time.
    """
    first = sweeps[0]
    if not along_axis:
        rows = [(sweep.gpu, sweep.fastest.estimate, BLUE) for sweep in sweeps]
        return draw_rows(rows, first.title, caption)
    axis = first.axes[0]
    x = ValueScale(in_order(value for sweep in sweeps for value in sweep.values(axis)))
    curves = [
        sorted(
            (
                x(point.configuration.axes[axis]),
                point.time_us / (sweep.best.time_us if sweep.best else 1),
            )
            for point in sweep.envelope(axis)
        )
        for sweep in sweeps
    ]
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
            **series_style(index),
        )
        label = sweep.gpu
        if best := sweep.best:
            value = format_value(best.configuration.axes[axis])
            label = f"{shorten(label, 25)}: {format_time(best.time_us)} at {value}"
        legend.append((line, label))
    if first.tuned:
        y.label(axes, [format_cost(tick - 1) for tick in y.ticks()], "time over that GPU's best")
    else:
        y.label_times(axes)
    x.label(axes, first.axis_title(axis))
    return canvas.finish(legend)
