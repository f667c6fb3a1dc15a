"""Chooses the plots that answer each benchmark's questions, and their order on the page."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from matplotlib.figure import Figure

from warpgauge.judge.findings import Verdict
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.plots.curve import draw_curve
from warpgauge.show.report.plots.gpus import draw_gpus
from warpgauge.show.report.plots.heat_maps import draw_across_workloads, draw_heat_map
from warpgauge.show.report.plots.processes import draw_processes
from warpgauge.show.report.plots.ranking import draw_ranking, draw_version_ranking
from warpgauge.show.report.plots.roofline import draw_roofline
from warpgauge.show.report.plots.style import MOST_SERIES
from warpgauge.show.report.plots.throughput import draw_throughput, draw_version_throughput
from warpgauge.show.report.plots.versions import draw_versions
from warpgauge.show.report.rates import intensity
from warpgauge.show.report.rendering import Plot
from warpgauge.show.report.sizes import Sizes, line_up, sizes_of
from warpgauge.show.report.sweeps import Sweep
from warpgauge.show.report.versions import (
    Versions,
    is_version_axis,
    versions_across,
    versions_within,
)

T = TypeVar("T")

_MOST_PROCESS_PLOTS = 3


@dataclass
class Panel:
    """One workload on one GPU."""

    sweep: Sweep
    plots: list[Plot]
    versions: Versions | None
    verdict: Verdict | None = None  # its configurations' worst


@dataclass
class Section:
    """One workload on every GPU that has it."""

    panels: list[Panel]
    plots: list[Plot]
    anchor: str = ""


@dataclass
class Chapter:
    """One benchmark, or a family of them. Its own plots span workloads or benchmarks."""

    heading: str
    plots: list[Plot]
    sections: list[Section] = field(default_factory=list)
    sizes: list[Sizes] = field(default_factory=list)  # what its throughput plots run along
    versions: list[Versions] = field(default_factory=list)


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def benchmark_chapter(sweeps: Sequence[Sweep], choices: Choices) -> Chapter:
    sections = [
        Section([_panel(each, choices) for each in alike], _across_gpus(alike, choices))
        for alike in grouped(sweeps, lambda s: (frozenset(s.fixed.items()), frozenset(s.axes)))
    ]
    panels = [panel for section in sections for panel in section.panels]
    sizes = _sizes([each for each in sweeps if each.tuned], choices)
    sizes += [
        sizes_of(each)
        for each in sweeps
        if not each.tuned and len(each.points) > 1 and each.fastest.rate
    ]
    versions = {panel.sweep: panel.versions for panel in panels if panel.versions}
    plots = []
    if not sweeps[0].is_library or choices.x:  # A library is a line on other benchmarks' plots.
        plots += [_size_plot(each, "throughput", draw_throughput, choices) for each in sizes]
    plots += _version_throughputs(sizes, versions, choices)
    curves = [
        each for each in sweeps if each.best and _wants_curve(each, choices) and each.has_curve
    ]
    for alike in grouped(curves, lambda each: (each.gpu, frozenset(each.fixed), each.axes[0])):
        first = alike[0]
        if len(alike) > 1:
            description = f"The best {first.axes[0]} for each workload of {first.benchmark}"
            draw = partial(draw_across_workloads, alike, choices.caption(first.gpu))
            plots.append(Plot(f"{first.gpu} {first.benchmark} workloads", description, draw))
    return Chapter(
        f"{sweeps[0].benchmark} across workloads", plots, sections, sizes, list(versions.values())
    )


def family_chapters(sweeps: Sequence[Sweep], choices: Choices) -> list[Chapter]:
    """For versions that are benchmarks or workloads of their own, and share no sweep."""
    found = [
        versions
        for alike in grouped(sweeps, lambda each: each.gpu)
        for versions in versions_across(alike, choices.versions)
    ]
    chapters = []
    for family in grouped(found, lambda each: each.workload.benchmark):
        versions = {each.workload: each for each in family}
        sizes = _sizes([each for each in versions if each.tuned], choices)
        plots = _version_throughputs(sizes, versions, choices)
        plots += [_versions_plot(each, choices) for each in family]
        heading = f"{family[0].workload.benchmark} side by side"
        chapters.append(Chapter(heading, plots, versions=family))
    return chapters


def thin_out(chapters: Sequence[Chapter]) -> None:
    """A plot of one time's processes stays where no other shows that time, or for the worst."""
    lone = [
        (panel, any(panel.sweep in sizes.sweeps for sizes in chapter.sizes) and bool(chapter.plots))
        for chapter in chapters
        for section in chapter.sections
        for panel in section.panels
        if not panel.sweep.axes
    ]
    doubtful = Verdict.REGRESSION.value, Verdict.INCONCLUSIVE.value
    worst = sorted(
        (panel.sweep.fastest for panel, _ in lone if panel.sweep.fastest.verdict in doubtful),
        key=lambda point: (point.verdict != Verdict.REGRESSION.value, -point.change),
    )[:_MOST_PROCESS_PLOTS]
    for panel, is_on_a_line in lone:
        point = panel.sweep.fastest
        if (is_on_a_line or point.outcome) and point not in worst:
            panel.plots = []


def rooflines(sweeps: Sequence[Sweep], choices: Choices) -> list[Plot]:
    """The benchmarks of a GPU share a roofline, as many as can be told apart."""
    placed = [each for each in sweeps if intensity(each.fastest.work) and each.card.peaks]
    plots = []
    for alike in grouped(placed, lambda each: each.gpu):
        gpu, benchmarks = alike[0].gpu, grouped(alike, lambda each: each.benchmark)
        for start in range(0, len(benchmarks), MOST_SERIES):
            shown = benchmarks[start : start + MOST_SERIES]
            names = ", ".join(each[0].benchmark for each in shown)
            draw = partial(draw_roofline, shown, choices.caption(gpu))
            plots.append(Plot(f"{gpu} roofline", f"Roofline of {names} on {gpu}", draw))
    return plots


def _wants_curve(sweep: Sweep, choices: Choices) -> bool:
    """A curve says that neighbouring values are alike, which versions and listed rows are not."""
    if not sweep.tuned or sweep.axes[0] == choices.x or len(sweep.configurations) == 1:
        return True
    return sweep.has_curve and not is_version_axis(sweep.axes[0], choices.versions, tuning=True)


def _panel(sweep: Sweep, choices: Choices) -> Panel:
    if not sweep.axes:
        return Panel(sweep, [_plot(sweep, "processes", draw_processes, sweep, choices)], None)
    versions = versions_within(sweep, choices.versions)
    has_lines = bool(versions and versions.axis)
    plots = [_versions_plot(versions, choices)] if versions and has_lines else []
    wants_curve = _wants_curve(sweep, choices)
    is_listed = sweep.is_listed(sweep.axes)
    if is_listed or not wants_curve:
        plots.append(_plot(sweep, "ranking", draw_ranking, sweep, choices))
    if wants_curve:
        plots.append(_plot(sweep, "curve", draw_curve, sweep, choices))
    # With two axes, a line for each version has shown all that a map would.
    is_search = wants_curve and not has_lines and not sweep.is_listed(sweep.axes[:2])
    if len(sweep.axes) > 1 + has_lines and (is_search or not is_listed):
        plots.append(_plot(sweep, "heat map", draw_heat_map, sweep, choices))
    return Panel(sweep, plots, versions)


def _plot(
    sweep: Sweep, kind: str, draw: Callable[[T, str], Figure], subject: T, choices: Choices
) -> Plot:
    return Plot(
        f"{sweep.gpu} {sweep.name} {kind}",
        f"{sweep.title} on {sweep.gpu}: {kind}",
        partial(draw, subject, choices.caption(sweep.gpu)),
    )


def _versions_plot(versions: Versions, choices: Choices) -> Plot:
    draw = draw_versions if versions.axis else draw_version_ranking
    return _plot(versions.workload, "versions", draw, versions, choices)


def _sizes(sweeps: Sequence[Sweep], choices: Choices) -> list[Sizes]:
    alike = grouped(sweeps, lambda each: (each.gpu, frozenset(each.fixed)))
    return [sizes for each in alike for sizes in line_up(each, choices)]


def _size_plot(
    sizes: Sizes, kind: str, draw: Callable[[Sizes, str], Figure], choices: Choices
) -> Plot:
    # A sweep without the size axes has the name and the title that the plot needs.
    return _plot(replace(sizes.sweeps[0], fixed=sizes.held), kind, draw, sizes, choices)


def _version_throughputs(
    sizes: Sequence[Sizes], versions: Mapping[Sweep, Versions], choices: Choices
) -> list[Plot]:
    plots = []
    for each in sizes:
        found = {sweep: versions[sweep] for sweep in each.sweeps if sweep in versions}
        if len(found) > 1:
            draw = partial(draw_version_throughput, versions=found)
            plots.append(_size_plot(each, "version throughput", draw, choices))
    return plots


def _across_gpus(sweeps: Sequence[Sweep], choices: Choices) -> list[Plot]:
    first = sweeps[0]
    if len(sweeps) < 2:
        return []
    along = bool(first.axes) and _wants_curve(first, choices)
    draw = partial(draw_gpus, sweeps, choices.caption("GPUs side by side"), along)
    return [Plot(f"gpus {first.name}", f"{first.title}: GPUs side by side", draw)]
