"""For a workload with no axis to draw along: each process's time, in one row per source."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from warpgauge.show.report.plots.highlights import VERDICTS
from warpgauge.show.report.plots.scales import LEAST_SPAN, time_unit
from warpgauge.show.report.plots.style import BLUE, GREY, INK, Canvas, LegendEntry, shorten
from warpgauge.show.report.plots.ticks import CHARACTER_WIDTH
from warpgauge.show.report.points import CONFIDENCE, Estimate, Point
from warpgauge.show.report.sweeps import Sweep
from warpgauge.text import format_time

_MOST_ROWS = 16

Row = tuple[str, Estimate, str]  # label, times, colour


def draw_processes(sweep: Sweep, caption: str) -> Figure:
    rows: list[Row] = []
    for point in sweep.points:
        rows.append(row_of(point, "this run"))
        if point.baseline:
            rows.append(("baseline", point.baseline, GREY))
    rows += [(each.configuration.benchmark, each.estimate, INK) for each in sweep.references]
    return draw_rows(rows, sweep.title, caption)


def row_of(point: Point, label: str) -> Row:
    if style := VERDICTS.get(point.verdict or ""):
        return f"{shorten(label, 13)}: {point.verdict}", point.estimate, str(style["color"])
    return label, point.estimate, BLUE


def draw_rows(rows: Sequence[Row], title: str, caption: str) -> Figure:
    rows = rows[:_MOST_ROWS]
    labels = [shorten(label, 26) for label, _, _ in rows]
    canvas = Canvas(title, caption)
    left = 0.25 + CHARACTER_WIDTH * max(map(len, labels))
    axes = canvas.panel(0.36 * len(rows) + 0.1, 0.55, left, 0.95)
    times = [time_us for _, estimate, _ in rows for time_us in estimate.samples_us]
    unit, size_us = time_unit(min(times))
    legend: list[LegendEntry] = []
    for row, (_, estimate, colour) in enumerate(rows):
        mean, margin = estimate.time_us / size_us, estimate.margin_us / size_us
        samples = [time_us / size_us for time_us in estimate.samples_us]
        (bar,) = axes.plot(
            [mean - margin, mean + margin], [row] * 2, color=colour, lw=9, alpha=0.25
        )
        bar.set_solid_capstyle("butt")
        (dots,) = axes.plot(samples, [row] * len(samples), "o", ms=4.5, mew=0, color=colour)
        place = axes.get_yaxis_transform()
        axes.text(1.02, row, format_time(estimate.time_us), transform=place, va="center", size=9.5)
        if not legend:
            legend = [(dots, "one process"), (bar, f"{CONFIDENCE:.0%} interval of the mean")]
            legend = legend if margin else legend[:1]
    middle = (max(times) + min(times)) / 2
    reach = 0.6 * max(max(times) - min(times), LEAST_SPAN * middle)
    axes.set_xlim(max(middle - reach, 0) / size_us, (middle + reach) / size_us)
    axes.locator_params(axis="x", nbins=6)
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.set_yticks(range(len(rows)), labels)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=f"time ({unit})")
    axes.grid(axis="x")
    return canvas.finish(legend)
