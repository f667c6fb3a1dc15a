"""Writes the history's page: for each GPU its changes, an overview and a plot per workload."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from warpgauge.history.findings import Finding, Trend
from warpgauge.history.plot import Line, draw_trend
from warpgauge.history.timeline import Series
from warpgauge.outputs import HISTORY_PAGE
from warpgauge.show.report.page import write_page
from warpgauge.show.report.rendering import Plot, write_plots
from warpgauge.show.report.wording import describe
from warpgauge.text import counted, format_change, some_of

_MOST_METHOD_CHANGES = 5


def headline(trends: Sequence[Trend]) -> str:
    steps = sum(len(trend.steps) + len(trend.costs) for trend in trends)
    drifts = sum(len(trend.drifts) for trend in trends)
    runs = counted(sum(len(trend.timeline.runs) for trend in trends), "run")
    if not steps and not drifts:
        return f"No steps and no drift in {runs}"
    return f"{counted(steps, 'step')} and {counted(drifts, 'drift')} in {runs}"


def caveats(trends: Sequence[Trend]) -> list[str]:
    """Sentences on what makes some runs unlike the others."""
    sentences = []
    for trend in trends:
        gpu = f"{trend.timeline.gpu_name}: " if len(trends) > 1 and trend.timeline.gpu_name else ""
        if others := trend.runs_on_other_machines:
            sentences.append(
                f"{gpu}{counted(len(others), 'run')} came from another card or machine than the "
                f"usual one: {some_of([run.label for run in others])}."
            )
        sentences += [
            f"{gpu}At {change.source.label}, {change.description} for "
            f"{counted(len(change.differences), 'configuration')}. Times are not judged across "
            f"that change; the largest difference is {format_change(change.largest.change)}, in "
            f"{change.largest.series.name}."
            for change in trend.method_changes[:_MOST_METHOD_CHANGES]
        ]
        if (earlier := len(trend.method_changes) - _MOST_METHOD_CHANGES) > 0:
            sentences.append(f"{gpu}The plots mark {counted(earlier, 'earlier change')} of timing.")
    return sentences


def write_history(trends: Sequence[Trend], directory: Path, notes: Sequence[str]) -> Path:
    plots = [_plots(trend) for trend in trends]
    write_plots([plot for of_gpu in plots for plot in of_gpu], directory)
    return write_page(
        "history.html.j2",
        HISTORY_PAGE,
        directory,
        headline=headline(trends),
        notes=notes,
        slower=any(each.change > 0 for trend in trends for each in trend.steps + trend.drifts)
        or any(each.rose for trend in trends for each in trend.costs),
        trends=list(zip(trends, plots, strict=True)),
    )


def _plots(trend: Trend) -> list[Plot]:
    """The overview, then the workloads, those that changed first."""
    timeline, runs = trend.timeline, trend.timeline.runs
    steps: dict[Series, list[Finding]] = defaultdict(list)
    for step in trend.steps:
        steps[step.series].append(step)
    drifts = {drift.series: drift.change for drift in trend.drifts}
    variants = Counter(series.name for series in timeline.series.values())
    by_workload: dict[str, list[Line]] = defaultdict(list)
    for series in timeline.series.values():
        label = describe(series.tuning) or "time"
        if variants[series.name] > 1 and series.cache:
            label += f" ({series.cache})"
        by_workload[series.workload].append(Line(label, series, steps[series], drifts.get(series)))
    everything = [
        replace(line, label=line.series.name.removesuffix("/manual_time"))
        for lines in by_workload.values()
        for line in lines
    ]
    workloads = sorted(
        by_workload.items(), key=lambda each: not any(line.largest_change for line in each[1])
    )
    caption = f"{timeline.label} · {counted(len(runs), 'run')}"
    return [
        Plot(
            f"{timeline.label} {title} trend",
            f"{title} on {timeline.label}: trend",
            partial(draw_trend, lines, runs, title, caption),
        )
        for title, lines in [("All configurations", everything), *workloads]
    ]
