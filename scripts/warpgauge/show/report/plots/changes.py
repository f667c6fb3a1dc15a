"""Every row's change against the baseline, with its interval."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from warpgauge.judge.findings import Comparison, CurveFinding, Finding, Verdict
from warpgauge.show.report.plots.highlights import VERDICTS
from warpgauge.show.report.plots.style import (
    GREY,
    INK,
    ORANGE,
    SHADE,
    VERMILION,
    WIDTH,
    Canvas,
    LegendEntry,
    shorten,
)
from warpgauge.show.report.plots.ticks import draw_column_grid, label_bottom
from warpgauge.show.tables import change_of, notable_curves, short_name
from warpgauge.text import counted

# With more rows, only the first `_NAMED_OF_MANY` have names, and the others share a strip.
_MOST_NAMED, _NAMED_OF_MANY = 30, 16
_ROW_HEIGHT, _STRIP_HEIGHT, _CHARACTER, _TICK_WIDTH = 0.2, 1.3, 0.064, 0.52  # inches
_NAME_CHARACTERS = 44
# The scale is linear within about this change, so that ±1% and +300% can both be read.
_LINEAR = 0.02
# Those that come first get a label where not all have room.
_TICKS = (0, 0.01, -0.01, 0.1, -0.1, 1, -0.5, 0.03, -0.03, 0.3, -0.25, 4, -0.9, 9, 99)
_DOT = {"ls": "", "marker": "o", "mew": 0, "ms": 5.5}
# With white edges, close marks would wipe each other out.
_TRIANGLE = {"mew": 0, "ms": 7}
_STYLES: dict[Verdict, dict[str, Any]] = {
    Verdict.REGRESSION: VERDICTS["regression"] | _TRIANGLE,
    Verdict.INCONCLUSIVE: _DOT | {"marker": "D", "color": ORANGE},
    Verdict.IMPROVEMENT: VERDICTS["improvement"] | _TRIANGLE,
    Verdict.SAME: _DOT | {"color": GREY},
}


class Change(NamedTuple):
    name: str
    verdict: Verdict
    # What stands beside it: the change, or else the verdict.
    text: str
    # Fractions. None where there is no ratio, or no interval. A rise from zero is infinite.
    change: float | None = None
    low: float | None = None
    high: float | None = None
    threshold: float = 0
    is_workload: bool = False


def changes_in(comparison: Comparison) -> list[Change]:
    """Worst first. A workload has a row of its own where it moved to another configuration."""
    moved = [
        c for c in notable_curves(comparison) if c.gated and c.reference.name != c.subject.name
    ]
    names_gpu = len({each.gpu for each in comparison.verdicts}) > 1
    findings: list[Finding] = [*comparison.verdicts, *moved]
    rows = [
        _change(each, names_gpu)._replace(is_workload=isinstance(each, CurveFinding))
        for each in findings
    ]
    return sorted(rows, key=lambda row: (list(Verdict).index(row.verdict), -abs(row.change or 0)))


def _change(finding: Finding, names_gpu: bool) -> Change:
    name, verdict, judgement = short_name(finding), finding.verdict, finding.judgement
    if isinstance(finding, CurveFinding):
        name += f" ({finding.kind.value})"
    if names_gpu:
        name += f" on {str(finding.gpu).removeprefix('NVIDIA ')}"
    if not judgement or verdict not in _STYLES:
        return Change(name, verdict, verdict.value)
    shown = judgement.deciding
    if judgement.overruled_by:
        name += f" ({shown.metric.label})"
    change = math.inf if shown.baseline == 0 < shown.candidate else shown.change
    return Change(name, verdict, change_of(shown), change, shown.low, shown.high, shown.threshold)


def draw_changes(rows: Sequence[Change], caption: str) -> Figure:
    named = rows if len(rows) <= _MOST_NAMED else rows[:_NAMED_OF_MANY]
    others = sorted(
        (row for row in rows[len(named) :] if row.change is not None),
        key=lambda row: -(row.change or 0),
    )
    workloads = sum(row.is_workload for row in rows)
    caption += f" · {counted(len(rows) - workloads, 'configuration')}"
    caption += f" and {counted(workloads, 'workload')}" if workloads else ""
    canvas = Canvas("Change against the baseline", caption)
    names = [shorten(row.name, _NAME_CHARACTERS) for row in named]
    left, right = 0.25 + _CHARACTER * max(10, *map(len, names)), 0.85
    top = canvas.panel(_ROW_HEIGHT * len(named) + 0.1, 0.1 if others else 0.55, left, right)
    panels = [(top, named)]
    for place, (name, row) in enumerate(zip(names, named, strict=True)):
        is_broken = row.verdict in (Verdict.FAILED, Verdict.MISSING)
        _beside(top, place, name, row.text, VERMILION if is_broken else INK)
    if others:
        strip = canvas.panel(_STRIP_HEIGHT, 0.55, left, right)
        _beside(strip, len(others) / 2, f"{len(others):,} more", "", GREY)
        panels.append((strip, others))
    if hidden := len(rows) - len(named) - len(others):
        canvas.note(f"Left out: {counted(hidden, 'further row')} without a change to draw.")

    places = [_x(v) for r in rows for v in (r.change, r.threshold, -r.threshold) if v is not None]
    places += [_x(v) for r in rows for v in (r.low, r.high) if v is not None]
    limits = min(places) - 0.3, max(filter(math.isfinite, places)) + 0.3
    ticks = _ticks(limits, WIDTH - left - right)
    edge = limits[1] + 0.1 * (limits[1] - limits[0])
    if math.inf in places:
        limits = limits[0], edge + 0.03 * (edge - limits[0])
        canvas.note("A rise from zero stands at the right edge.")
    for axes, its_rows in panels:
        _draw_rows(axes, its_rows, 1 if axes is top else 0.55, edge)
        draw_column_grid(axes, list(ticks))
        axes.set_xlim(*limits)
    label_bottom(panels[-1][0], ticks, "change; to the right is worse")
    canvas.note("The scale is linear near zero, and logarithmic further out.")
    return canvas.finish(_legend(rows))


def _x(change: float) -> float:
    # An interval may reach past -100%.
    return math.asinh(math.log1p(max(change, -0.99)) / _LINEAR)


def _ticks(limits: tuple[float, float], inches: float) -> dict[float, str]:
    room = _TICK_WIDTH * (limits[1] - limits[0]) / inches
    ticks: dict[float, str] = {}
    for change in _TICKS:
        x = _x(change)
        if limits[0] <= x <= limits[1] and all(abs(x - other) >= room for other in ticks):
            ticks[x] = f"{change + 1:g}×" if change >= 1 else f"{change:+.0%}" if change else "0"
    return ticks


def _beside(axes: Any, place: float, name: str, text: str, colour: str) -> None:
    style = {"transform": axes.get_yaxis_transform(), "va": "center_baseline", "size": 8}
    axes.text(-0.015, place, name, ha="right", color=colour, **style)
    axes.text(1.015, place, text, color=colour, **style)


def _draw_rows(axes: Any, rows: Sequence[Change], size: float, right_edge: float) -> None:
    edges = [place + side for place in range(len(rows)) for side in (-0.5, 0.5)]
    band = [[_x(sign * row.threshold) for row in rows for _ in range(2)] for sign in (-1, 1)]
    axes.fill_betweenx(edges, *band, color=SHADE, lw=0, zorder=0)
    axes.axvline(0, color=GREY, lw=0.7)
    for verdict, style in reversed(_STYLES.items()):
        own = [(y, row) for y, row in enumerate(rows) if row.verdict is verdict]
        bars = [
            (y, _x(r.low), _x(r.high)) for y, r in own if r.low is not None and r.high is not None
        ]
        if bars:
            axes.hlines(*zip(*bars, strict=True), color=style["color"], lw=1.4 * size, alpha=0.7)
        if dots := [(min(_x(r.change), right_edge), y) for y, r in own if r.change is not None]:
            axes.plot(*zip(*dots, strict=True), **style | {"ms": style["ms"] * size})
    margin = max(0.6, 0.03 * len(rows))
    axes.set_ylim(len(rows) - 1 + margin, -margin)
    axes.xaxis.set_visible(False)
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)


def _legend(rows: Sequence[Change]) -> list[LegendEntry]:
    drawn = [row.verdict for row in rows if row.change is not None]
    legend: list[LegendEntry] = [
        (Line2D([], [], **style), f"{drawn.count(verdict):,} {verdict.value}")
        for verdict, style in _STYLES.items()
        if verdict in drawn
    ]
    if any(row.low is not None for row in rows):
        legend.append((Line2D([], [], color=GREY, lw=1.4), "90% interval"))
    return [*legend, (Patch(color=SHADE), "within the threshold")]
