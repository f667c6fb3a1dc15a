"""Labels the sides of a panel with plain texts, which draw faster than matplotlib's ticks."""

from collections.abc import Mapping
from typing import Any

from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from warpgauge.show.report.plots.style import GREY, INK, PALE

CHARACTER_WIDTH = 0.086  # inches, of a digit in a tick label
_GAP = 0.07  # inches between a panel and its labels


def _moved(axes: Any, transform: Any, right: float = 0, up: float = 0) -> Any:
    return offset_copy(transform, axes.figure, right, up)


def label_bottom(axes: Any, labels: Mapping[float, str], title: str = "") -> None:
    axes.xaxis.set_visible(False)
    place = _moved(axes, axes.get_xaxis_transform(), up=-_GAP - 0.12)
    for position, label in labels.items():
        axes.text(position, 0, label, transform=place, ha="center", size=9.5)
    axes.text(0.5, 0, title, transform=_moved(axes, axes.transAxes, up=-0.4), ha="center")


def label_left(axes: Any, labels: Mapping[float, str], title: str = "", size: float = 9.5) -> None:
    axes.yaxis.set_visible(False)
    _label_side(axes, labels, title, -1, size, INK)


def label_right(axes: Any, labels: Mapping[float, str], title: str = "") -> None:
    _label_side(axes, labels, title, 1, 8.5, GREY)


def draw_grid(axes: Any, heights: list[float]) -> None:
    axes.hlines(heights, 0, 1, transform=axes.get_yaxis_transform(), color=PALE, lw=0.7, zorder=0.5)


def draw_column_grid(axes: Any, places: list[float]) -> None:
    axes.vlines(places, 0, 1, transform=axes.get_xaxis_transform(), color=PALE, lw=0.7, zorder=0.5)


def round_ticks(top: float, most: int) -> dict[float, str]:
    """Labels for a linear scale from zero to `top`."""
    ticks = MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]).tick_values(0, top)
    return {float(tick): f"{tick:,.8g}" for tick in ticks if 0 <= tick <= top}


def _label_side(
    axes: Any, labels: Mapping[float, str], title: str, outwards: int, size: float, colour: str
) -> None:
    edge, align = (1, "left") if outwards > 0 else (0, "right")
    place = _moved(axes, axes.get_yaxis_transform(), outwards * _GAP)
    for position, label in labels.items():
        axes.text(
            edge,
            position,
            label,
            transform=place,
            ha=align,
            va="center_baseline",
            size=size,
            color=colour,
        )
    width = CHARACTER_WIDTH * size / 9.5 * max(map(len, labels.values()), default=0)
    place = _moved(axes, axes.transAxes, outwards * (_GAP + width + 0.12))
    axes.text(
        edge,
        0.5,
        title,
        transform=place,
        rotation=90,
        ha="center",
        va="center",
        size=size + 0.5,
        color=colour,
    )
