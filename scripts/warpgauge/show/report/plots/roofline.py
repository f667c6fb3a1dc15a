"""The roofline: FLOP/s against FLOP per byte, under the limits of memory and arithmetic."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from warpgauge.show.report.card import Card
from warpgauge.show.report.plots.highlights import VERDICTS
from warpgauge.show.report.plots.scales import log_ticks
from warpgauge.show.report.plots.style import GREY, INK, Canvas, LegendEntry, shorten, version_style
from warpgauge.show.report.plots.ticks import draw_column_grid, draw_grid, label_bottom, label_left
from warpgauge.show.report.rates import Quantity, intensity
from warpgauge.show.report.sweeps import Sweep
from warpgauge.show.report.wording import describe

_TERA = 1e12
_MOST_NAMED = 3  # benchmarks; with more, the names of their workloads would collide


def draw_roofline(benchmarks: Sequence[Sequence[Sweep]], caption: str) -> Figure:
    """A point for each workload at its best. The axes hold the logarithms of the values."""
    card = benchmarks[0][0].card
    places = {sweep: _place(sweep) for sweeps in benchmarks for sweep in sweeps}
    canvas = Canvas("Roofline", f"{caption} · each workload at its best configuration")
    axes = canvas.panel(3.3, 0.55, right=0.3)
    _draw_roofs(axes, card, list(places.values()))
    legend: list[LegendEntry] = []
    for index, sweeps in enumerate(benchmarks):
        style: dict[str, Any] = version_style(index) | {"ls": "", "ms": 7, "mew": 1.3}
        for sweep in sweeps:
            face = "white" if card.may_stay_in_l2(sweep.fastest.work) else style["color"]
            axes.plot(*places[sweep], mfc=face, **style)
        legend.append((Line2D([], [], **style), _label(sweeps, card)))
    for verdict, symbol in VERDICTS.items():
        changed = [
            at for sweep, at in places.items() if any(p.verdict == verdict for p in sweep.points)
        ]
        if changed:
            beside = offset_copy(axes.transData, axes.figure, x=-0.12)
            style = symbol | {"ms": 8, "transform": beside}
            (marks,) = axes.plot(*zip(*changed, strict=True), **style)
            legend.append((marks, f"{verdict} in the workload on its right"))
    _name_extremes(axes, [each for each in benchmarks if not each[0].is_library], places)
    if any(card.may_stay_in_l2(sweep.fastest.work) for sweep in places):
        hollow = Line2D([], [], ls="", marker="o", color=GREY, mfc="white")
        legend.append((hollow, "hollow: the data may stay in L2"))
    for peak in card.peaks.values():
        canvas.note(f"{peak}. It is {peak.source}.")
    arithmetic = card.peaks.get(Quantity.FLOPS)
    if not arithmetic:
        canvas.note("This GPU's arithmetic peak is not known. Give it with --peak-tflops.")
    elif max(y for _, y in places.values()) > math.log10(arithmetic.rate.per_second / _TERA):
        canvas.note(
            "Some points pass that peak, as tensor cores can. Give theirs with --peak-tflops."
        )
    return canvas.finish(legend)


def _place(sweep: Sweep) -> tuple[float, float]:
    point = sweep.fastest
    flops_per_second = point.rates[Quantity.FLOPS].per_second
    return math.log10(intensity(point.work) or 1), math.log10(flops_per_second / _TERA)


def _label(sweeps: Sequence[Sweep], card: Card) -> str:
    """How near the benchmark comes to the roof above it, where both roofs are known."""
    name = shorten(sweeps[0].benchmark, 22)
    if len(card.peaks) < 2:
        return name
    shares = [
        max(rates[each].per_second / peak.rate.per_second for each, peak in card.peaks.items())
        for rates in (sweep.fastest.rates for sweep in sweeps)
    ]
    return f"{name}: {'up to ' * (len(sweeps) > 1)}{max(shares):.0%} of its roof"


def _draw_roofs(axes: Any, card: Card, places: Sequence[tuple[float, float]]) -> None:
    """Also sets the scales, which hold the points and the corner where the roofs meet."""
    memory, arithmetic = (
        math.log10(card.peaks[each].rate.per_second / _TERA) if each in card.peaks else math.inf
        for each in (Quantity.BYTES, Quantity.FLOPS)
    )
    corner = [arithmetic - memory] if len(card.peaks) == 2 else []
    xs = [x for x, _ in places] + corner
    left, right = min(xs) - 0.6, max(xs) + 0.6
    roof = {x: min(x + memory, arithmetic) for x in (left, *corner, right)}
    ys = [y for _, y in places] + list(roof.values())
    span = max(max(ys) - min(ys), 1)
    bottom, top = max(ys) - 1.1 * span, max(ys) + 0.12 * span
    axes.plot(roof.keys(), roof.values(), color=INK, lw=1.8)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    style = {"textcoords": "offset points", "size": 8.5}
    if peak := card.peaks.get(Quantity.FLOPS):
        axes.annotate(str(peak), (right, roof[right]), (0, 4), ha="right", **style)
    if peak := card.peaks.get(Quantity.BYTES):
        along = {"rotation": 45, "transform_rotates_text": True, "rotation_mode": "anchor"}
        start = left + 0.015 * (right - left)
        axes.text(start, start + memory + 0.025 * span, str(peak), size=8.5, **along)
    columns, rows = log_ticks(left, right), log_ticks(bottom, top)
    label_bottom(axes, columns, "FLOP per declared byte")
    label_left(axes, rows, "TFLOP/s")
    draw_column_grid(axes, list(columns))
    draw_grid(axes, list(rows))


def _name_extremes(
    axes: Any, benchmarks: Sequence[Sequence[Sweep]], places: dict[Sweep, tuple[float, float]]
) -> None:
    """Names the slowest and the fastest workload of each benchmark, where there is room."""
    for sweeps in benchmarks if len(benchmarks) <= _MOST_NAMED else []:
        varying = [a for a in sweeps[0].fixed if len({s.fixed.get(a) for s in sweeps}) > 1]
        ordered = sorted(sweeps, key=lambda sweep: places[sweep][1])
        for sweep in dict.fromkeys([ordered[0], ordered[-1]]):
            name = shorten(describe({a: v for a, v in sweep.fixed.items() if a in varying}), 28)
            # Workloads bound by memory stand in a column, and the others in a row.
            is_left = places[sweep][0] < sum(axes.get_xlim()) / 2
            offset, align = ((7, -3), "left") if is_left else ((0, -14), "center")
            style = {"size": 7.5, "color": GREY, "ha": align, "textcoords": "offset points"}
            axes.annotate(name, places[sweep], offset, **style)
