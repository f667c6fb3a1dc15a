"""Throughput against problem size. A benchmark that declares no work is drawn by its time."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from matplotlib.figure import Figure

from warpgauge.show.report.plots.change_labels import label_changes
from warpgauge.show.report.plots.highlights import (
    SHIPPED,
    Highlight,
    leading_changes,
    library_style,
)
from warpgauge.show.report.plots.scales import TimeScale, ValueScale
from warpgauge.show.report.plots.style import (
    BACKING,
    BLUE,
    GREY,
    INK,
    LEFT,
    MOST_SERIES,
    ORANGE,
    RIGHT,
    SHADE,
    WIDTH,
    Canvas,
    LegendEntry,
    shorten,
    version_style,
)
from warpgauge.show.report.plots.ticks import (
    CHARACTER_WIDTH,
    draw_grid,
    label_left,
    label_right,
    round_ticks,
)
from warpgauge.show.report.points import Point
from warpgauge.show.report.rates import Rate
from warpgauge.show.report.sizes import Sizes
from warpgauge.show.report.sweeps import Sweep
from warpgauge.show.report.versions import Versions
from warpgauge.show.report.wording import format_cost, format_value, title_of

_FARTHEST_PEAK = 8  # times the highest rate; a peak beyond it would flatten the lines
_MOST_ANNOTATIONS = 12
_LOWEST_WITH_ROOM = 0.08  # of the scale; text under a lower point would cover the axis's labels
_LABEL_ROW = 0.15  # inches

Times = dict[Sweep, float]  # one line: its time in microseconds at each workload
Line = tuple[str, Times, dict[str, Any]]  # with its label and style


def draw_throughput(sizes: Sizes, caption: str) -> Figure:
    """Each size at its best and its shipped configuration."""
    sweeps = sizes.sweeps
    is_tuned = any(len(sweep.points) > 1 for sweep in sweeps)
    best = {sweep: sweep.fastest.time_us for sweep in sweeps}
    shipped = {sweep: sweep.shipped for sweep in sweeps if sweep.shipped and is_tuned}
    before = {
        sweep: min(times)
        for sweep in sweeps
        if (times := [point.baseline.time_us for point in sweep.points if point.baseline])
    }
    losing = [
        s for s, p in shipped.items() if p not in s.plateau and len(sweeps) <= _MOST_ANNOTATIONS
    ]
    label = "best configuration at each size" if is_tuned else "this run"
    ours = {"color": BLUE, "marker": "o", "lw": 1.8, "zorder": 5}
    theirs = {"color": GREY, "marker": "o", "mfc": "white", "ls": "--", "lw": 1.2}
    lines: list[Line] = [
        (label, best, ours),
        (
            "shipped, and how much longer it takes" if losing else "shipped",
            {sweep: point.time_us for sweep, point in shipped.items()},
            SHIPPED | {"ms": 9, "ls": "-", "lw": 1.2, "color": ORANGE, "mec": INK},
        ),
        ("baseline's best" if is_tuned else "baseline", before, theirs),
    ]
    plot = _Throughput(sizes, caption, lines, {sweep: sweep.points for sweep in sweeps})
    for sweep in plot.sweeps:
        if sweep in losing:
            point = shipped[sweep]
            plot.write_beside(sweep, point.time_us, format_cost(point.cost(sweep.fastest)))
    return plot.finish()


def draw_version_throughput(
    sizes: Sizes, caption: str, versions: Mapping[Sweep, Versions]
) -> Figure:
    """Each version at its best configuration for each size."""
    times: dict[str, Times] = defaultdict(dict)
    for sweep, found in versions.items():
        for label, version in found.sweeps.items():
            times[label][sweep] = version.fastest.time_us
    # A version that wins at any size is worth its line.
    closest = sorted(times, key=lambda v: min(t / s.fastest.time_us for s, t in times[v].items()))
    shown = [label for label in times if label in closest[:MOST_SERIES]]
    caption += " · each version at its best"
    if len(shown) < len(times):
        caption += f" · the fastest {len(shown)} of {len(times)}"
    lines = [(label, times[label], version_style(index)) for index, label in enumerate(shown)]
    largest = list(versions)[-1]
    lines.sort(key=lambda line: line[1].get(largest, math.inf))  # The legend is the ranking there.
    points = {sweep: [point for _, point in found.ranked] for sweep, found in versions.items()}
    return _Throughput(sizes, caption, lines, points).finish()


class _Throughput:
    """All lines of a size share the benchmark's declared work, so the higher one is the faster."""

    def __init__(
        self, sizes: Sizes, caption: str, lines: list[Line], judged: Mapping[Sweep, list[Point]]
    ) -> None:
        """Of the `judged` points at each size, a regression and an improvement are marked."""
        self._sizes = sizes
        rates = {sweep: rate for sweep in sizes.sweeps if (rate := sweep.fastest.rate)}
        self._rates = rates if len(rates) > 1 else {}
        self.sweeps = list(self._rates) or sizes.sweeps
        if hidden := len(sizes.sweeps) - len(self.sweeps):
            caption += f" · {hidden} of {len(sizes.sweeps)} sizes have no rate and are left out"
        self._canvas = Canvas(title_of(self.sweeps[0].benchmark, sizes.held), caption)
        self._legend: list[LegendEntry] = []
        self._x = self._add_panel()
        lines = [
            (label, {sweep: times[sweep] for sweep in self.sweeps if sweep in times}, style)
            for label, times, style in lines + self._libraries()
        ]
        places = [place for _, times, _ in lines for place in times.items()]
        marked = leading_changes(judged.get(sweep, []) for sweep in self.sweeps)
        size_of = {point: sweep for sweep, points in judged.items() for point in points}
        self._changed = {point: size_of[point] for each in marked for point in each.points}
        places += [(sweep, point.time_us) for point, sweep in self._changed.items()]
        self._y = self._rate_scale(places) if self._rates else self._time_scale(places)
        for label, times, style in lines:
            if times:
                ys = [self._y(sweep, time_us) for sweep, time_us in times.items()]
                style = {"ms": 5.5, "lw": 1.6, "clip_on": False} | style
                (handle,) = self._axes.plot([self._x[sweep] for sweep in times], ys, **style)
                self._legend.append((handle, label))
        self._mark(marked)
        if self._rates:
            self._shade_l2()

    def _mark(self, marked: list[Highlight]) -> None:
        places = {
            point: (self._x[sweep], self._y(sweep, point.time_us))
            for point, sweep in self._changed.items()
        }
        for found in marked:
            xs, ys = zip(*(places[point] for point in found.points), strict=True)
            (handle,) = self._axes.plot(xs, ys, zorder=8, clip_on=False, **found.style)
            self._legend.append((handle, found.label))
        if len(self.sweeps) <= _MOST_ANNOTATIONS:
            # `write_beside` takes the other side.
            labelled = [(point, *place) for point, place in places.items()]
            label_changes(self._axes, labelled, below=not self._rates)

    def _libraries(self) -> list[Line]:
        times: dict[str, Times] = defaultdict(dict)
        for sweep in self.sweeps:
            for point in sweep.references:
                times[point.configuration.benchmark][sweep] = point.time_us
        return [
            (name, line, library_style(index) | {"marker": "x", "zorder": 6})
            for index, (name, line) in enumerate(times.items())
        ]

    def _add_panel(self) -> dict[Sweep, float]:
        """Returns each workload's x. Shapes that change in several axes get a row for each."""
        names = self._sizes.axes
        shapes = [[sweep.fixed[axis] for axis in names] for sweep in self.sweeps]
        if all(len(set(shape)) == 1 for shape in shapes):
            self._axes = self._canvas.panel(2.9, 0.55)
            values = sorted({shape[0] for shape in shapes}, key=[s[0] for s in shapes].index)
            scale = ValueScale(values)
            scale.label(self._axes, " = ".join(names))
            return {sweep: scale(sweep.fixed[names[0]]) for sweep in self.sweeps}
        self._axes = axes = self._canvas.panel(2.9, 0.25 + _LABEL_ROW * len(names))
        xs = [(index + 0.5) / len(shapes) for index in range(len(shapes))]
        labels = [[format_value(value) for value in shape] for shape in shapes]
        widest = CHARACTER_WIDTH * max(len(text) for label in labels for text in label)
        step = int(widest * len(shapes) / (WIDTH - LEFT - RIGHT)) + 1
        style = {"transform": axes.transAxes, "va": "top", "size": 8.5}
        for x, label in list(zip(xs, labels, strict=True))[::step]:
            axes.text(x, -0.025, "\n".join(label), ha="center", **style)
        heading = "\n".join(shorten(name, 10) for name in names)
        axes.text(-0.012, -0.025, heading, ha="right", color=GREY, **style)
        axes.xaxis.set_visible(False)
        axes.set_xlim(0, 1)
        return dict(zip(self.sweeps, xs, strict=True))

    def _time_scale(self, places: list[tuple[Sweep, float]]) -> Callable[[Sweep, float], float]:
        scale = TimeScale([time_us for _, time_us in places], zoom=False)
        scale.label_times(self._axes)
        self._canvas.note("For throughput, declare the work with c.bytes, c.flops or c.items.")
        return lambda _, time_us: scale(time_us)

    def _rate_scale(self, places: list[tuple[Sweep, float]]) -> Callable[[Sweep, float], float]:
        def per_second(sweep: Sweep, time_us: float) -> float:
            return self._rates[sweep].per_second * sweep.fastest.time_us / time_us

        first, axes = self.sweeps[0], self._axes
        quantity = self._rates[first].quantity
        highest = max(per_second(*place) for place in places)
        top = 1.08 * highest
        scale = Rate(quantity, highest)
        _, size = scale.unit
        if peak := first.card.peaks.get(quantity):
            limit = peak.rate.per_second
            self._canvas.note(f"{peak}. It is {peak.source}.")
            if limit <= _FARTHEST_PEAK * highest:
                top = max(top, 1.08 * limit)
                self._legend.append((axes.axhline(limit / size, color=INK, lw=1.8), peak.name))
            shares = round_ticks(100 * top / limit, 6)
            labels = {share / 100 * limit / size: f"{text}%" for share, text in shares.items()}
            label_right(axes, labels, f"of the {peak.name}")
        ticks = round_ticks(top / size, 8)
        label_left(axes, ticks, scale.axis_title)
        draw_grid(axes, list(ticks))
        axes.set_ylim(0, top / size)
        return lambda sweep, time_us: per_second(sweep, time_us) / size

    def _shade_l2(self) -> None:
        xs = sorted(self._x.values())
        edges = [0, *((a + b) / 2 for a, b in pairwise(xs)), 1]
        small = [xs.index(self._x[s]) for s in self.sweeps if s.is_bandwidth_in_l2]
        spans = [
            self._axes.axvspan(edges[index], edges[index + 1], color=SHADE, lw=0, zorder=0)
            for index in small
        ]
        if spans:
            self._legend.append((spans[0], "may stay in L2: no measure of DRAM"))

    def write_beside(self, sweep: Sweep, time_us: float, text: str) -> None:
        place = self._x[sweep], self._y(sweep, time_us)
        offset, style = (
            (0, -15 if self._rates else 9),
            {"ha": "center", "size": 8.5, "color": INK},
        )
        if self._rates and place[1] < _LOWEST_WITH_ROOM * self._axes.get_ylim()[1]:
            offset = (9, 1)
            style |= {"ha": "left", "zorder": 7, "bbox": BACKING}
        self._axes.annotate(text, place, offset, textcoords="offset points", **style)

    def finish(self) -> Figure:
        return self._canvas.finish(self._legend)
