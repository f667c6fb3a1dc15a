"""Grids coloured by the cost over the best: two tuning axes, and one axis across workloads."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from warpgauge.show.report.plots.highlights import Highlight, changes, highlights
from warpgauge.show.report.plots.scales import time_unit
from warpgauge.show.report.plots.style import GREY, INK, WIDTH, Canvas, LegendEntry, shorten
from warpgauge.show.report.plots.ticks import CHARACTER_WIDTH, label_bottom, label_left
from warpgauge.show.report.points import Point
from warpgauge.show.report.sweeps import Sweep, are_numbers, in_order
from warpgauge.show.report.wording import describe, format_cost, format_value

# Steps rather than a ramp, so that one very slow corner cannot wash out the rest.
_COST_LIMITS = (0.05, 0.1, 0.25, 0.5, 1.0)
_COST_LABELS = ("plateau", "to +5%", "to +10%", "to +25%", "to +50%", "to 2×", "over 2×")
_COLOURS = colormaps["YlGnBu"](np.linspace(0.03, 0.95, len(_COST_LABELS)))
_FIRST_DARK = 4
_KEY_WIDTH = 1.1  # inches
_SYMBOL_WIDTH = 0.115

Cell = tuple[int, int]  # column, row


def draw_heat_map(sweep: Sweep, caption: str) -> Figure:
    """The first two axes. With more, each cell is the best over the rest."""
    across, up, *rest = sweep.axes
    columns, rows = sweep.values(across), sweep.values(up)
    cells = {
        (columns.index(x), rows.index(y)): point
        for (x, y), point in sweep.fastest_by(across, up).items()
    }
    unit, size_us = time_unit(min(point.time_us for point in sweep.points))
    caption += f" · time in {unit}" + (f", best over {', '.join(rest)}" if rest else "")
    grid = _Grid(
        Canvas(sweep.title, caption),
        (sweep.axis_title(across), [format_value(value) for value in columns]),
        (sweep.axis_title(up), [format_value(value) for value in rows]),
    )
    for cell, point in cells.items():
        grid.fill(cell, sweep, point, _four_digits(point.time_us / size_us))
    unmeasured = {
        (columns.index(each.axes[across]), rows.index(each.axes[up])): each.status.value
        for each in sweep.unmeasured
    }
    for cell, status in unmeasured.items():
        if cell not in cells:
            grid.write(cell, status, GREY)
    for found in highlights(sweep):
        settings = (point.configuration.axes for point in found.points)
        places = {(columns.index(axes[across]), rows.index(axes[up])) for axes in settings}
        grid.mark(places, found, found.label)
    return grid.finish()


def draw_across_workloads(sweeps: Sequence[Sweep], caption: str) -> Figure:
    """One row per workload of a benchmark, showing how the best value moves with the job."""
    axis = sweeps[0].axes[0]
    varying = [key for key in sweeps[0].fixed if len({each.fixed[key] for each in sweeps}) > 1]
    orders = {key: in_order(each.fixed[key] for each in sweeps) for key in varying}
    # Sizes run within each type, not types within each size.
    keys = sorted(varying, key=lambda key: are_numbers(orders[key]))
    sweeps = sorted(sweeps, key=lambda each: [orders[key].index(each.fixed[key]) for key in keys])
    columns = in_order(value for sweep in sweeps for value in sweep.values(axis))
    rest = sweeps[0].axes[1:]
    caption += " · time over the row's best" + (f", best over {', '.join(rest)}" if rest else "")
    grid = _Grid(
        Canvas(f"{sweeps[0].benchmark}: the best {axis} for each workload", caption),
        (sweeps[0].axis_title(axis), [format_value(value) for value in columns]),
        ("", [describe({key: sweep.fixed[key] for key in varying}) for sweep in sweeps]),
    )
    for row, sweep in enumerate(sweeps):
        best = sweep.best or sweep.points[0]
        for (value,), point in sweep.fastest_by(axis).items():
            text = "best" if point is best else format_cost(point.cost(best))
            grid.fill((columns.index(value), row), sweep, point, text)
        for found in highlights(sweep):
            if found.name in ("best", "occupancy heuristic", "shipped"):
                column = columns.index(found.points[0].configuration.axes[axis])
                # The cell's figure is that of its fastest configuration, which may be another.
                label = f"{found.name} {axis}" if rest else found.name
                grid.mark({(column, row)}, found, label)
        for found in changes(sweep.points):
            values = (point.configuration.axes[axis] for point in found.points)
            grid.mark({(columns.index(value), row) for value in values}, found, found.name)
    return grid.finish()


def _four_digits(value: float) -> str:
    return f"{value:.0f}" if value >= 999.5 else f"{value:#.4g}"


class _Grid:
    def __init__(
        self, canvas: Canvas, columns: tuple[str, list[str]], rows: tuple[str, list[str]]
    ) -> None:
        (x_title, x_labels), (y_title, y_labels) = columns, rows
        y_labels = [shorten(label, 26) for label in y_labels]
        left = (0.5 if y_title else 0.25) + CHARACTER_WIDTH * max(map(len, y_labels))
        height = min(max(0.46 * len(y_labels), 1.6), 5.5)
        self._canvas = canvas
        self._axes = axes = canvas.panel(height, 0.55, left, _KEY_WIDTH)
        self._cell_width = (WIDTH - left - _KEY_WIDTH) / len(x_labels)
        self._cell_height = height / len(y_labels)
        self._colours = np.ones((len(y_labels), len(x_labels), 4))
        self._symbols: dict[Cell, int] = {}
        self._legend: dict[str, Any] = {}
        room = max(int(self._cell_width / CHARACTER_WIDTH), 10)
        x_labels = [shorten(label, room) for label in x_labels]
        longest = CHARACTER_WIDTH * max(1, *map(len, x_labels))
        x_step, y_step = math.ceil(longest / self._cell_width), math.ceil(0.16 / self._cell_height)
        # Every second block from 64 reads better than from 32.
        ticks = range(len(x_labels))[x_step - 1 :: x_step]
        label_bottom(axes, {tick: x_labels[tick] for tick in ticks}, shorten(x_title, 60))
        label_left(axes, dict(list(enumerate(y_labels))[::y_step]), shorten(y_title, 22))
        axes.spines[:].set_visible(False)

    def fill(self, cell: Cell, sweep: Sweep, point: Point, text: str) -> None:
        cost = point.cost(sweep.best or point)
        level = 0 if point in sweep.plateau else 1 + bisect_left(_COST_LIMITS, cost)
        self._colours[cell[1], cell[0]] = _COLOURS[level]
        self.write(cell, text, "white" if level >= _FIRST_DARK else INK)

    def write(self, cell: Cell, text: str, colour: str) -> None:
        """Only where there is room; the page's table has every number."""
        if self._cell_width > 0.4 and self._cell_height > 0.2:
            size = 9 if self._cell_width > 0.55 else 7.5
            place = (cell[0], cell[1] - 0.06)
            self._axes.text(*place, text, ha="center", va="center", size=size, color=colour)

    def mark(self, cells: set[Cell], found: Highlight, label: str) -> None:
        """Symbols queue along the top of a cell, from its left."""
        xs, ys = [], []
        for column, row in cells:
            earlier = self._symbols.get((column, row), 0)
            self._symbols[column, row] = earlier + 1
            xs.append(column + min((earlier + 0.8) * _SYMBOL_WIDTH / self._cell_width - 0.5, 0.3))
            ys.append(row + max(0.5 - 0.095 / self._cell_height, 0))
        style = found.style | {"ms": found.style["ms"] * (0.8 if found.name == "best" else 0.55)}
        if style.get("mfc") == "none":
            style |= {"mfc": "white", "mew": 1.2}  # A bare ring is lost on a dark cell.
        (self._legend[label],) = self._axes.plot(xs, ys, **style)

    def finish(self) -> Figure:
        rows, columns, _ = self._colours.shape
        edges = (np.arange(count + 1) - 0.5 for count in (columns, rows))
        mesh = self._axes.pcolormesh(*edges, np.zeros((rows, columns)), edgecolor="white", lw=0.8)
        mesh.set_array(None)
        mesh.set_facecolor(self._colours.reshape(-1, 4))
        self._axes.set(xlim=(-0.5, columns - 0.5), ylim=(-0.5, rows - 0.5))
        self._axes.legend(
            [Patch(facecolor=colour, edgecolor=GREY, lw=0.3) for colour in _COLOURS],
            _COST_LABELS,
            loc="upper left",
            bbox_to_anchor=(1.01, 1),
            frameon=False,
            fontsize=8.5,
            handlelength=1.1,
            handletextpad=0.5,
            borderaxespad=0,
        )
        legend: list[LegendEntry] = [(handle, label) for label, handle in self._legend.items()]
        return self._canvas.finish(legend)
