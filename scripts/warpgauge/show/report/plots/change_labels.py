"""Writes by a verdict's mark what earned it."""

from collections.abc import Iterable
from typing import Any

from warpgauge.show.report.plots.highlights import VERDICTS
from warpgauge.show.report.plots.style import BACKING
from warpgauge.show.report.points import Point
from warpgauge.show.tables import deciding_change

_CHARACTER, _HEIGHT = 0.015, 0.06  # shares of the plot
_LOOK = {"size": 8.5, "weight": "bold", "ha": "center", "bbox": BACKING, "zorder": 9}


def label_changes(
    axes: Any, places: Iterable[tuple[Point, float, float]], below: bool = False
) -> None:
    """x runs from 0 to 1. A label that would cover an earlier one is left out."""
    bottom, top = axes.get_ylim()
    taken: list[tuple[float, float, float]] = []
    for point, x, y in places:
        if not (point.outcome and (mark := VERDICTS.get(point.outcome.verdict.value))):
            continue
        text = deciding_change(point.outcome)
        half = _CHARACTER * len(text) / 2
        middle = min(max(x, half), 1 - half)
        if not any(
            abs(middle - other_x) < half + other_half
            and abs(y - other_y) < _HEIGHT * (top - bottom)
            for other_x, other_y, other_half in taken
        ):
            taken.append((middle, y, half))
            style = _LOOK | {"color": mark["color"], "textcoords": "offset points"}
            axes.annotate(text, (middle, y), (0, -18 if below else 12), **style)
