"""Maps times and axis values to positions between 0 and 1, and picks their ticks."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from warpgauge.model.axes import AxisValue
from warpgauge.show.report.plots.style import GREY, LEFT, RIGHT, SHADE, WIDTH, shorten
from warpgauge.show.report.plots.ticks import (
    CHARACTER_WIDTH,
    draw_grid,
    label_bottom,
    label_left,
    label_right,
)
from warpgauge.show.report.points import Point
from warpgauge.show.report.sweeps import are_numbers
from warpgauge.show.report.wording import format_cost, format_rate, format_value
from warpgauge.text import format_time

NEAR_BEST = 1.6  # times over the best beyond which a configuration is merely bad
LINEAR_RANGE = 1.9  # slowest over fastest, up to which a plain linear scale shows everything
LEAST_SPAN = 0.06  # of the time; a closer zoom would dress noise up as a curve
KNEE = 0.76  # share of the height under the compressed band


class TimeScale:
    """Linear around the best, with far slower values compressed into a band above.

    Where nothing else is near the best, as across problem sizes, it is logarithmic throughout.
    """

    def __init__(
        self,
        curve: Sequence[float],
        others: Sequence[float] = (),
        zoom: bool = True,
        backdrop: Sequence[float] = (),
    ) -> None:
        """`curve` decides what matters, `others` stay readable, and `backdrop` only has to fit."""
        values = [*curve, *others]
        least, limit = min([*values, *backdrop]), NEAR_BEST * min(curve)
        self._most = max([*values, *backdrop])
        top = max(values)
        self._logarithmic = False
        if top > LINEAR_RANGE * least:
            has_valley = sum(value <= limit for value in curve) > 1
            self._logarithmic = not (zoom and has_valley and least >= min(curve) / NEAR_BEST)
            top = max(value for value in values if value <= limit)
        # A band for what is barely slower would stretch it, not compress it.
        room = max(top - least, LEAST_SPAN * least) * 1.5
        self.compressed = not self._logarithmic and self._most > least + room
        span = max((top if self.compressed else self._most) - least, LEAST_SPAN * least)
        self._low: float = least - 0.13 * span
        self._high: float = least + 1.1 * span
        if self._logarithmic:
            margin = (self._most / least) ** 0.08
            self._low, self._high = least / margin, self._most * margin

    def __call__(self, value: float) -> float:
        if self._logarithmic:
            return math.log(max(value, self._low / 2) / self._low, self._high / self._low)
        if self.compressed and value > self._high:
            share = math.log(value / self._high, self._most / self._high)
            return KNEE + (0.95 - KNEE) * share
        return (value - self._low) / (self._high - self._low) * (KNEE if self.compressed else 1)

    def ticks(self) -> list[float]:
        if self._logarithmic and self._high > 8 * self._low:
            return self._spaced(_round_numbers(self._low, self._high), 0.09)
        even = MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(self._low, self._high)
        ticks = [float(tick) for tick in even if self._low <= tick <= self._high]
        if self.compressed:
            ticks += [*_round_numbers(self._high, self._most * 1.1), float(f"{self._most:.2g}")]
        return self._spaced(ticks, 0.07)

    def _spaced(self, ticks: Sequence[float], gap: float) -> list[float]:
        kept: list[float] = []
        for tick in ticks:
            if self(tick) <= 1 and all(abs(self(tick) - self(other)) >= gap for other in kept):
                kept.append(tick)
        return sorted(kept)

    def label(self, axes: Any, labels: Sequence[str], title: str) -> None:
        """Puts `labels` at `ticks()` of the y axis, and shades the compressed band."""
        heights = [self(tick) for tick in self.ticks()]
        title += ", log scale" if self._logarithmic else ""
        label_left(axes, dict(zip(heights, labels, strict=True)), title)
        draw_grid(axes, heights)
        if self.compressed:
            axes.axhspan(KNEE, 1, color=SHADE, lw=0, zorder=0)
            note = {"size": 7.5, "color": GREY, "ha": "right", "va": "bottom", "style": "italic"}
            axes.text(1, 1.008, "shaded: compressed scale", transform=axes.transAxes, **note)
        axes.set_ylim(0, 1)

    def label_times(self, axes: Any) -> None:
        if self._most > 1000 * self._low:  # No one unit suits both ends.
            self.label(axes, [format_time(tick) for tick in self.ticks()], "time")
            return
        unit, size_us = time_unit(self._low)
        labels = [f"{tick / size_us:,.8g}" for tick in self.ticks()]
        self.label(axes, labels, f"time ({unit})")

    def label_rates(self, axes: Any, best: Point) -> None:
        """One job has one amount of work, so each time is also a rate, or a cost over the best."""
        ratios = {self(tick): tick / best.time_us for tick in self.ticks()}
        if rate := best.rate:
            title, (_, size) = rate.axis_title, rate.unit
            labels = {y: format_rate(rate.per_second / size / ratio) for y, ratio in ratios.items()}
        else:
            title = "over the best"
            labels = {y: format_cost(ratio - 1) for y, ratio in ratios.items()}
        label_right(axes, labels, title)


def log_ticks(low: float, high: float) -> dict[float, str]:
    """Labels for a scale that runs between two logarithms to base ten."""
    kept: dict[float, str] = {}
    for value in _round_numbers(10**low, 10**high):
        if all(abs(math.log10(value) - other) >= 0.07 * (high - low) for other in kept):
            kept[math.log10(value)] = f"{value:,g}"
    return kept


def time_unit(time_us: float) -> tuple[str, float]:
    return ("s", 1e6) if time_us >= 1e6 else ("ms", 1e3) if time_us >= 1e3 else ("µs", 1)


def _round_numbers(low: float, high: float) -> list[float]:
    """Roundest first, so that thinning keeps the powers of ten."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    digits = (1,) if high > 300 * low else (1, 2, 5) if high > 4 * low else (1, 2, 5, 3, 1.5, 7, 4)
    candidates = (digit * 10.0**power for digit in digits for power in powers)
    return [value for value in candidates if low <= value <= high]


class ValueScale:
    """Spreads an axis's values linearly or logarithmically, whichever is more even."""

    def __init__(self, values: Sequence[AxisValue]) -> None:
        self.numeric = are_numbers(values)
        spots = np.arange(len(values), dtype=float)
        if self.numeric and len(values) > 2:
            numbers = np.array(values, dtype=float)
            options = [numbers, np.log(numbers)] if numbers[0] > 0 else [numbers, spots]
            spots = min(options, key=lambda each: np.diff(each).max() / (np.ptp(each) or 1))
        spots = (spots - spots[0]) / np.ptp(spots) if np.ptp(spots) else spots * 0 + 0.5
        margin = max(0.05, 0.3 / len(values))
        self._position = dict(zip(values, margin + (1 - 2 * margin) * spots, strict=True))

    def __call__(self, value: AxisValue) -> float:
        return float(self._position[value])

    @property
    def least_gap(self) -> float:
        return min((b - a for a, b in pairwise(self._position.values())), default=1)

    def label(self, axes: Any, title: str, important: Sequence[AxisValue] = ()) -> None:
        """Ticks the values themselves, as many as fit: `important` ones, then powers of two."""
        axes.set_xlim(0, 1)
        inches = WIDTH - LEFT - RIGHT
        room = int(self.least_gap * inches / CHARACTER_WIDTH)
        labels = {
            value: shorten(format_value(value), 20 if self.numeric else max(room, 10))
            for value in self._position
        }
        kept: list[AxisValue] = []
        for value in sorted(labels, key=lambda v: (v not in important, not _is_power_of_two(v))):
            if all(
                abs(self(value) - self(other)) * inches
                >= (len(labels[value]) + len(labels[other]) + self.numeric) / 2 * CHARACTER_WIDTH
                for other in kept
            ):
                kept.append(value)
        label_bottom(axes, {self(value): labels[value] for value in kept}, shorten(title, 70))


def _is_power_of_two(value: AxisValue) -> bool:
    return isinstance(value, int) and value.bit_count() == 1
