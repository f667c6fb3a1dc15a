"""The trend plot: each configuration's time against its first runs, with changes marked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from warpgauge.history.findings import Finding
from warpgauge.history.sources import MACHINE_FACTS, Source
from warpgauge.history.timeline import Series
from warpgauge.show.report.plots.style import (
    GREY,
    INK,
    LEGEND_CHARACTERS,
    SERIES_COLOURS,
    Canvas,
    LegendEntry,
    shorten,
)
from warpgauge.text import counted

_FIRST_RUNS = 3
_MOST_COLOURED = 6
_MOST_RULES = 10  # Beyond this, as in a pool of runners, changes are ticks along the top.
_LEAST_REACH = 0.02
# The kind of change -> the colour and dashes of its mark.
_MARKS = {
    "card": (GREY, ":"),
    "machine": (GREY, ":"),
    "driver": (GREY, "--"),
    "toolkit": (GREY, "-."),
    "timing method": (INK, "-"),
    "timer": (INK, "--"),
    "load": (INK, ":"),
}


@dataclass(frozen=True)
class Line:
    label: str
    series: Series
    steps: list[Finding]
    drift: float | None

    @property
    def largest_change(self) -> float:
        return max([abs(self.drift or 0), *(abs(step.change) for step in self.steps)])

    @property
    def points(self) -> dict[int, float]:
        samples = self.series.samples
        start_us = median(sample.time_us for sample in samples[:_FIRST_RUNS])
        return {sample.source.position: sample.time_us / start_us - 1 for sample in samples}


def draw_trend(lines: Sequence[Line], runs: Sequence[Source], title: str, caption: str) -> Figure:
    """The lines that changed most are coloured; where none changed and they are few, all are."""
    canvas = Canvas(title, caption)
    axes = canvas.panel(2.75, 0.62, right=0.45)
    changed = [line for line in lines if line.largest_change]
    changed.sort(key=lambda line: -line.largest_change)
    coloured = changed[:_MOST_COLOURED] or (list(lines) if len(lines) <= _MOST_COLOURED else [])
    legend = [
        _draw_line(axes, line, colour)
        for line, colour in zip(coloured, SERIES_COLOURS, strict=False)
    ]
    if rest := [line for line in lines if line not in coloured]:
        paths = [list(line.points.items()) for line in rest]
        axes.add_collection(LineCollection(paths, color="#b4bcc5", lw=0.7, zorder=1))
        (handle,) = axes.plot([], [], color="#b4bcc5")
        legend.append((handle, counted(len(rest), "other" if coloured else "configuration")))
    legend += _mark_environment(axes, lines)

    heights = [height for line in lines for height in line.points.values()]
    low, high = min(*heights, -_LEAST_REACH), max(*heights, _LEAST_REACH)
    axes.set_ylim(low - 0.08 * (high - low), high + 0.12 * (high - low))
    axes.yaxis.set_major_formatter(
        lambda value, _: f"{100 * value:+.4g}%" if abs(value) > 1e-9 else "0"
    )
    axes.set_ylabel("time against the first runs")
    axes.grid(axis="y")
    ticks = np.unique(np.linspace(0, len(runs) - 1, 6).round().astype(int))
    labels = [f"{runs[tick].date:%Y-%m-%d}\n{shorten(runs[tick].label, 13)}" for tick in ticks]
    axes.set_xticks(ticks, labels, size=8.5)
    margin = max(0.02 * len(runs), 0.3)
    axes.set_xlim(-margin, len(runs) - 1 + margin)
    return canvas.finish(legend)


def _draw_line(axes: Any, line: Line, colour: str) -> LegendEntry:
    points = line.points
    (handle,) = axes.plot(
        list(points), list(points.values()), color=colour, lw=1.1, marker="o", ms=2.2
    )
    for step in line.steps:
        position, marker = step.after.position, "^" if step.change > 0 else "v"
        axes.plot(position, points[position], marker, color=colour, ms=9, mec=INK, zorder=5)
    if line.steps:
        step = max(line.steps, key=lambda each: abs(each.change))
        summary = f": {step.change:+.1%} at {shorten(step.after.label, 14)}"
    else:
        summary = f": drift {line.drift:+.1%}" if line.drift else ""
    return handle, shorten(line.label, LEGEND_CHARACTERS - len(summary)) + summary


def _mark_environment(axes: Any, lines: Sequence[Line]) -> list[LegendEntry]:
    # One line stands for all that were measured in the same files.
    histories = {tuple(sample.source for sample in line.series.samples) for line in lines}
    positions: dict[str, set[int]] = defaultdict(set)
    for sources in histories:
        for before, after in pairwise(sources):
            for what in after.differences(before):
                kind = "machine" if what in MACHINE_FACTS and what != "card" else what
                positions[kind].add(after.position)
    for line in lines:
        for earlier, later in pairwise(line.series.samples):
            if earlier.method != later.method:
                for what in later.method.differences(earlier.method):
                    positions[what].add(later.source.position)
    legend = []
    for what, (colour, dashes) in _MARKS.items():
        if found := positions[what]:
            handle = axes.vlines(
                [position - 0.5 for position in found],
                0 if len(found) <= _MOST_RULES else 0.96,
                1,
                transform=axes.get_xaxis_transform(),
                color=colour,
                ls=dashes,
                lw=1.1,
            )
            legend.append((handle, counted(len(found), f"{what} change")))
    return legend
