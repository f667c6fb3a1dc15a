"""Ranked bars, for configurations that lie on no curve: listed ones, and versions of a kernel."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from warpgauge.show.report.plots.highlights import Highlight, changes, highlights
from warpgauge.show.report.plots.style import (
    BLUE,
    GREY,
    INK,
    SKY,
    WIDTH,
    Canvas,
    LegendEntry,
    shorten,
)
from warpgauge.show.report.plots.ticks import draw_column_grid, label_bottom, round_ticks
from warpgauge.show.report.points import Point
from warpgauge.show.report.sweeps import Sweep, on_plateau
from warpgauge.show.report.versions import Versions
from warpgauge.show.report.wording import format_cost, format_rate, format_value
from warpgauge.text import format_time

_MOST_BARS = 20
_ROW_HEIGHT = 0.235  # inches
_TABLE: dict[str, Any] = {"family": "monospace", "size": 8.5, "va": "center_baseline"}
_TABLE_CHARACTER = 0.0712  # inches
_LABEL_CHARACTERS = 44
_SYMBOL_WIDTH = 0.15  # inches
_BAR_COLOURS = {"as good as the best": BLUE, "slower": SKY, "library": GREY}


def draw_ranking(sweep: Sweep, caption: str) -> Figure:
    """The fastest configurations, and any slower one that is shipped or marked."""
    found = highlights(sweep)
    ranked = sorted(sweep.points, key=lambda point: point.time_us)
    named = [sweep.shipped, sweep.heuristic, *(each.points[0] for each in found)]
    points = [each for rank, each in enumerate(ranked) if rank < _MOST_BARS or each in named]
    axes = [axis for axis in sweep.points[0].configuration.axes if axis in sweep.axes]
    cells = [[format_value(point.configuration.axes[axis]) for axis in axes] for point in points]
    header, *labels = _aligned([axes, *cells])
    note = ""
    if len(header) > _LABEL_CHARACTERS:
        header, labels, note = "", _aligned(cells), f"The columns are {', '.join(axes)}."
    if len(points) < len(ranked):
        caption += f" · {len(points)} of {len(ranked):,}"
    for status, count in Counter(each.status.value for each in sweep.unmeasured).items():
        caption += f" · {count:,} {status}"
    canvas = Canvas(sweep.title, caption)
    canvas.note(note)
    return _draw(canvas, sweep, header, dict(zip(points, labels, strict=True)), found)


def draw_version_ranking(versions: Versions, caption: str) -> Figure:
    """Each version at its best."""
    labels = {point: label for label, point in versions.ranked[:_MOST_BARS]}
    if len(labels) < len(versions.sweeps):
        caption += f" · the fastest {len(labels)} of {len(versions.sweeps)}"
    canvas = Canvas(versions.workload.title, caption)
    return _draw(canvas, versions.workload, "", labels, changes(list(labels)))


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]


def _draw(
    canvas: Canvas,
    workload: Sweep,
    header: str,
    labels: dict[Point, str],
    found: Sequence[Highlight],
) -> Figure:
    """A bar's length is speed, so that one very slow row cannot shrink all the others."""
    best = workload.fastest
    labels = labels | {each: each.configuration.benchmark for each in workload.references}
    points = sorted(labels, key=lambda point: point.time_us)
    texts = [
        shorten(text, _LABEL_CHARACTERS) for text in (header, *map(labels.__getitem__, points))
    ]
    unit, size = best.rate.unit if best.rate else ("% of the best's speed", 1)
    at_best = best.rate.per_second / size if best.rate else 100

    def speed(time_us: float) -> float:
        return at_best * best.time_us / time_us

    numbers = _aligned(
        [["time", "vs best", unit if best.rate else ""]]
        + [
            [
                format_time(point.time_us),
                "best" if point is best else format_cost(point.cost(best)),
                format_rate(speed(point.time_us)) if best.rate else "",
            ]
            for point in points
        ]
    )
    left = 0.25 + _TABLE_CHARACTER * max(map(len, texts))
    right = 0.2 + _TABLE_CHARACTER * len(numbers[0])
    axes = canvas.panel(_ROW_HEIGHT * (len(points) + 1), 0.55, left, right)
    inches = WIDTH - left - right
    # Row -1 is the header.
    for row, (text, figures) in enumerate(zip(texts, numbers, strict=True), -1):
        style = _TABLE | {
            "transform": axes.get_yaxis_transform(),
            "color": INK if row >= 0 else GREY,
        }
        axes.text(-0.08 / inches, row, text, ha="right", **style)
        axes.text(1 + 0.08 / inches, row, figures, **style)
    kinds = [_kind(point, workload) for point in points]
    lengths = [speed(point.time_us) for point in points]
    axes.barh(range(len(points)), lengths, 0.72, color=[_BAR_COLOURS[kind] for kind in kinds])
    legend: list[LegendEntry] = [(Patch(color=c), k) for k, c in _BAR_COLOURS.items() if k in kinds]
    baselines = {row: speed(p.baseline.time_us) for row, p in enumerate(points) if p.baseline}
    if baselines:
        ticks = axes.plot(baselines.values(), baselines.keys(), "|", color=INK, ms=12, mew=1.5)
        legend.append((ticks[0], "baseline"))
    ends = [max(length, baselines.get(row, 0)) for row, length in enumerate(lengths)]
    reach = max(ends) * inches / (inches - 3 * _SYMBOL_WIDTH)
    for each in found:  # Symbols queue behind the end of their bar.
        rows = [row for row, point in enumerate(points) if point in each.points]
        for row in rows:
            ends[row] += _SYMBOL_WIDTH * reach / inches
        style = each.style | {"ms": each.style["ms"] * 0.65}
        legend.append((axes.plot([ends[row] for row in rows], rows, **style)[0], each.name))
    axes.set(xlim=(0, reach), ylim=(len(points) - 0.4, -1.4))
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    ticks = round_ticks(reach, max(2, int(inches / 0.6)))
    label_bottom(axes, ticks, f"{unit}; longer is faster")
    draw_column_grid(axes, list(ticks))
    return canvas.finish(legend)


def _kind(point: Point, workload: Sweep) -> str:
    if point in workload.references:
        return "library"
    return "as good as the best" if on_plateau(point, workload.fastest) else "slower"
