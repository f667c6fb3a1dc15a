"""The look that all plots share, and the frame of title and legend around them."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from warpgauge.text import printable

# Okabe and Ito's colour-blind-safe palette. Shape repeats whatever colour says.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#1c2530", "#66707c", "#dcdfdf"
SHADE = "#edefef"
BACKING = {"fc": "white", "alpha": 0.7, "lw": 0, "pad": 0.7}  # fades what lies behind a label
SERIES_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY, INK)
MOST_SERIES = 12  # lines on one plot; more cannot be told apart
SERIES_MARKERS = ("o", "s", "^", "D", "v", "P")

WIDTH = 7.2  # Lengths are in inches.
LEFT, RIGHT = 0.88, 0.8
_HEADER, _LEGEND_ROW, _NOTE_ROW = 0.72, 0.2, 0.17
_NOTE_CHARACTERS = 108
LEGEND_CHARACTERS = 46  # in each of two columns

RC: dict[str, Any] = {
    "figure.dpi": 150,
    "font.family": "DejaVu Sans",  # A generic family is searched for again with every text.
    "font.size": 10,
    "text.parse_math": False,  # `$` in a name is a dollar sign.
    "text.hinting": "no_hinting",  # The page scales plots, so no pixel grid is worth fitting.
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": PALE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
}

LegendEntry = tuple[Artist, str]


def shorten(text: str, length: int) -> str:
    """Cuts the middle: names differ at their ends."""
    text = printable(text)
    if len(text) <= length:
        return text
    return f"{text[: length // 2]}…{text[length // 2 + 1 - length :]}"


def series_style(index: int) -> dict[str, Any]:
    return {
        "color": SERIES_COLOURS[index % len(SERIES_COLOURS)],
        "marker": SERIES_MARKERS[index % len(SERIES_MARKERS)],
    }


def version_style(index: int) -> dict[str, Any]:
    """Leaves squares and triangles to the shipped configuration and the verdicts."""
    return series_style(index) | {"marker": "oDPXh"[index % 5]}


class Canvas:
    """A figure laid out from the top down, without a layout engine, which draws it twice."""

    def __init__(self, title: str, subtitle: str) -> None:
        self.figure = Figure(figsize=(WIDTH, 1))
        self._used = _HEADER
        self._panels: list[tuple[Any, float, float, float, float]] = []
        self._title, self._subtitle = title, subtitle
        self._notes: list[str] = []

    def note(self, text: str) -> None:
        """Small print beneath the legend."""
        self._notes += textwrap.wrap(printable(text), _NOTE_CHARACTERS, max_lines=4)

    def panel(self, height: float, below: float, left: float = LEFT, right: float = RIGHT) -> Any:
        """New axes, with `below` left free for their tick labels."""
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._panels.append((axes, left, self._used + height, WIDTH - left - right, height))
        self._used += height + below
        return axes

    def finish(self, legend: Sequence[LegendEntry] = ()) -> Figure:
        rows = math.ceil(len(legend) / 2)
        total = self._used + rows * _LEGEND_ROW + len(self._notes) * _NOTE_ROW + 0.12
        figure = self.figure
        figure.set_size_inches(WIDTH, total)
        for axes, left, bottom, width, height in self._panels:
            axes.set_position((left / WIDTH, 1 - bottom / total, width / WIDTH, height / total))
        size = 12.5 if len(self._title) <= 52 else 10
        figure.text(0.02, 1 - 0.3 / total, shorten(self._title, 70), size=size, weight="bold")
        figure.text(0.02, 1 - 0.51 / total, shorten(self._subtitle, 104), size=9, color=GREY)
        for row, note in enumerate(reversed(self._notes)):
            figure.text(0.02, (0.11 + row * _NOTE_ROW) / total, note, size=8, color=GREY)
        if legend:
            drawn = figure.legend(
                [handle for handle, _ in legend],
                ["label"] * len(legend),
                loc="upper left",
                bbox_to_anchor=(0.012, 1 - self._used / total),
                ncol=2,
                frameon=False,
                fontsize=8.5,
                markerscale=0.85,
                borderaxespad=0,
                columnspacing=1.2,
                handlelength=1.8,
                handletextpad=0.5,
                labelspacing=0.62,
            )
            # Set afterwards, because matplotlib drops labels that begin with `_`.
            for text, (_, label) in zip(drawn.get_texts(), legend, strict=True):
                text.set_text(shorten(label, LEGEND_CHARACTERS))
        return figure
