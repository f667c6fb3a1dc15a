"""The sensitivity curve: time along one axis, over the baseline's, with occupancy beneath."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from warpgauge.model.configuration import Status
from warpgauge.show.report.plots.change_labels import label_changes
from warpgauge.show.report.plots.highlights import (
    BEST,
    VERDICTS,
    draw_libraries,
    highlights,
    star_of,
)
from warpgauge.show.report.plots.scales import KNEE, TimeScale, ValueScale
from warpgauge.show.report.plots.style import (
    BLUE,
    GREY,
    SKY,
    VERMILION,
    Canvas,
    LegendEntry,
)
from warpgauge.show.report.plots.ticks import draw_grid, label_left, label_right
from warpgauge.show.report.points import CONFIDENCE, Point
from warpgauge.show.report.sweeps import Sweep

_MOST_ANNOTATIONS = 12
_OCCUPANCY_LIMITS = {
    "warps": (SKY, ""),
    "blocks": ("#c3c9d0", ""),
    "registers": ("#f0c566", "////"),
    "shared_memory": ("#e3b3ce", "\\\\\\\\"),
}


def draw_curve(sweep: Sweep, caption: str) -> Figure:
    """With further tuning axes, the line is the best at each x and the rest are dots."""
    if len(sweep.axes) > 1:
        caption += " · " + " × ".join(sweep.axes)
    canvas = Canvas(sweep.title, caption)
    has_occupancy = any(point.occupancy is not None for point in sweep.points)
    curve = _Curve(sweep, canvas.panel(2.75, 0.14 if has_occupancy else 0.55))
    curve.draw()
    lowest = curve.axes
    if has_occupancy:
        curve.axes.xaxis.set_visible(False)
        lowest = canvas.panel(0.55, 0.55)
        curve.draw_occupancy(lowest)
    axis = sweep.axes[0]
    notable = [each for each in (sweep.best, sweep.heuristic, sweep.shipped) if each]
    important = [each.configuration.axes[axis] for each in notable]
    curve.x.label(lowest, sweep.axis_title(axis), important)
    return canvas.finish(curve.legend)


def _with_baselines(points: Sequence[Point]) -> list[float]:
    return [each.time_us for point in points for each in (point, point.baseline) if each]


class _Curve:
    def __init__(self, sweep: Sweep, axes: Any) -> None:
        self.sweep, self.axes = sweep, axes
        axes.set(xlim=(0, 1), ylim=(0, 1))
        self.legend: list[LegendEntry] = []
        self.x = ValueScale(sweep.values(sweep.axes[0]))
        self.line = sorted(sweep.envelope(sweep.axes[0]), key=self._x)
        self.highlights = highlights(sweep)
        notable = self.line + [point for each in self.highlights for point in each.points]
        self.y = TimeScale(
            [point.time_us for point in self.line],
            _with_baselines(notable) + [point.time_us for point in sweep.references],
            zoom=sweep.tuned,
            backdrop=_with_baselines(sweep.points),
        )
        self.joined = self.x.numeric  # Nothing lies between two words.

    def _x(self, point: Point) -> float:
        return self.x(point.configuration.axes[self.sweep.axes[0]])

    def _plot(self, points: Sequence[Point], **style: Any) -> Any:
        heights = [self.y(point.time_us) for point in points]
        return self.axes.plot([self._x(point) for point in points], heights, **style)[0]

    def draw(self) -> None:
        self._draw_times()
        self._draw_baseline()
        self.legend += draw_libraries(self.axes, self.y, self.sweep.references, self.sweep.best)
        self._draw_plateau()
        self._draw_highlights()
        self._draw_unmeasured()
        self._annotate()
        self.y.label_times(self.axes)
        if self.sweep.best:
            self.y.label_rates(self.axes, self.sweep.best)

    def _draw_highlights(self) -> None:
        for each in self.highlights:
            style = star_of(each.points[0]) if each.style is BEST else each.style
            self.legend.append((self._plot(each.points, zorder=6, **style), each.label))

    def _draw_times(self) -> None:
        rest = [point for point in self.sweep.points if point not in self.line]
        size = 5.5 if len(self.line) < 25 else 3
        style = {"color": BLUE, "marker": "o", "ms": size, "lw": 1.8, "zorder": 5}
        handle = self._plot(self.line, ls="-" if self.joined else "", **style)
        label = "fastest at each value" if rest else "time"
        if any(point.estimate.margin_us for point in self.line):
            xs = [self._x(point) for point in self.line]
            low = [self.y(point.time_us - point.estimate.margin_us) for point in self.line]
            high = [self.y(point.time_us + point.estimate.margin_us) for point in self.line]
            self.axes.vlines(xs, low, high, color=BLUE, lw=1, zorder=4)
            self.axes.plot(xs * 2, low + high, ls="", marker="_", ms=size + 3, color=BLUE)
            label += f", with {CONFIDENCE:.0%} interval"
        else:
            label += ", from one process"
        self.legend.append((handle, label))
        if rest:
            size, alpha = (3.5, 0.4) if len(rest) < 200 else (2.2, 0.15)
            dots = self._plot(rest, ls="", marker="o", ms=size, mew=0, color=BLUE, alpha=alpha)
            self.legend.append((dots, "other values of " + ", ".join(self.sweep.axes[1:])))

    def _draw_baseline(self) -> None:
        least: dict[float, float] = {}
        on_line = {self._x(point) for point in self.line}
        for point in self.sweep.points:
            if not point.baseline:
                continue
            x, y = self._x(point), self.y(point.baseline.time_us)
            if x in on_line:
                least[x] = min(y, least.get(x, y))
            if style := VERDICTS.get(point.verdict or ""):
                self.axes.plot([x, x], [y, self.y(point.time_us)], color=style["color"], lw=0.9)
        if not least:
            return
        (handle,) = self.axes.plot(
            *zip(*sorted(least.items()), strict=True),
            ls="--" if self.joined else "",
            lw=1.2,
            color=GREY,
            marker="o",
            ms=5.5 if len(least) < 25 else 3,
            mfc="white",
            zorder=3,
        )
        self.legend.append((handle, "baseline"))

    def _draw_plateau(self) -> None:
        plateau = self.sweep.plateau
        if len(plateau) > 1:
            size = 15 if len(self.line) < 25 else 8
            style = {"ls": "", "marker": "o", "ms": size, "mew": 0, "color": "#bfe7dc"}
            handle = self._plot(plateau, zorder=1.8, **style)
            self.legend.append((handle, f"plateau: {len(plateau)} as good as the best"))

    def _draw_unmeasured(self) -> None:
        for status, colour in ((Status.FAILED, VERMILION), (Status.SKIPPED, GREY)):
            found = [each for each in self.sweep.unmeasured if each.status is status]
            if found:
                xs = sorted({self.x(each.axes[self.sweep.axes[0]]) for each in found})
                marker = "X" if status is Status.FAILED else "x"
                (handle,) = self.axes.plot(
                    xs, [0] * len(xs), marker, color=colour, ms=7, clip_on=False, zorder=9
                )
                self.legend.append((handle, f"{len(found):,} {status.value}"))

    def _annotate(self) -> None:
        """Numbers for what the scale understates, and for what changed."""
        if len(self.line) > _MOST_ANNOTATIONS:
            return
        best = self.sweep.best
        places = [(point, self._x(point), self.y(point.time_us)) for point in self.line]
        label_changes(self.axes, places)
        for point, x, y in places:
            if best and self.y.compressed and y > KNEE and point.verdict not in VERDICTS:
                text = f"{point.time_us / best.time_us:,.1f}× best"
                side, align = (8, "left") if x < 0.85 else (-8, "right")
                style = {"size": 8.5, "color": GREY, "ha": align, "zorder": 9}
                self.axes.annotate(text, (x, y), (side, 1), textcoords="offset points", **style)

    def draw_occupancy(self, axes: Any) -> None:
        width = min(0.05, max(0.8 * self.x.least_gap, 0.004))
        known = [point for point in self.line if point.occupancy is not None]
        for limit in dict.fromkeys(point.occupancy_limit for point in known):
            colour, hatch = _OCCUPANCY_LIMITS.get(limit or "", ("#9fd8c8", "...."))
            style: dict[str, Any] = {
                "facecolor": colour,
                "hatch": hatch,
                "edgecolor": "white",
                "lw": 0,
            }
            limited = [point for point in known if point.occupancy_limit == limit]
            heights = [point.occupancy for point in limited]
            axes.bar([self._x(point) for point in limited], heights, width, **style)
            if limit:
                label = f"occupancy limited by {limit.replace('_', ' ')}"
                self.legend.append((Patch(**style), label))
        axes.set_ylim(0, 1.04)
        label_left(axes, {0: "0", 0.5: "50%", 1: "100%"}, size=8)
        label_right(axes, {0.5: "occupancy"})
        draw_grid(axes, [0.5, 1])
