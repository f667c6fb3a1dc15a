"""Decides what the report holds: its sections, and the plots in each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from warpgauge.compare import Comparison, ConfigurationVerdict, Verdict
from warpgauge.compare.completeness import incomplete_runs, lost_shards
from warpgauge.compare.notes import run_warnings
from warpgauge.errors import WarpgaugeError
from warpgauge.report.arrangement import arrange
from warpgauge.report.plots.curve import draw_curve
from warpgauge.report.plots.gpus import draw_gpus
from warpgauge.report.plots.heat_maps import draw_across_workloads, draw_heat_map
from warpgauge.report.plots.processes import draw_processes
from warpgauge.report.points import Point, make_point
from warpgauge.report.rendering import Plot, unique_slugs
from warpgauge.report.sweeps import Sweep
from warpgauge.results import Configuration, Group
from warpgauge.results.fields import FormatError
from warpgauge.verdicts.summary import sensitivity


@dataclass
class Panel:
    """One workload on one GPU."""

    sweep: Sweep
    plots: list[Plot]
    verdict: Verdict | None  # its configurations' worst


@dataclass
class Section:
    """One workload on every GPU that has it."""

    panels: list[Panel]
    plots: list[Plot]
    anchor: str = ""


@dataclass
class Chapter:
    """One benchmark, with the plots that span its workloads."""

    sections: list[Section]
    plots: list[Plot]


@dataclass
class Contents:
    chapters: list[Chapter]
    unmeasured: list[tuple[str, Configuration]]  # with the GPU's name
    problems: list[str]
    notes: list[str]
    axis_notes: list[str] = field(default_factory=list)

    @property
    def sections(self) -> list[Section]:
        return [section for chapter in self.chapters for section in chapter.sections]

    @property
    def panels(self) -> list[Panel]:
        return [panel for section in self.sections for panel in section.panels]

    @property
    def anchors(self) -> dict[str, str]:
        """Run name -> its section."""
        return {
            each.name: section.anchor
            for section in self.sections
            for panel in section.panels
            for each in panel.sweep.configurations
        }

    @property
    def plots(self) -> list[Plot]:
        owners: list[Panel | Section | Chapter] = [*self.panels, *self.sections, *self.chapters]
        return [plot for owner in owners for plot in owner.plots]


def gather(
    groups: Sequence[Group], comparison: Comparison | None, x_axis: str | None, recorded: bool
) -> Contents:
    _check_axis(groups, x_axis)
    # A GPU's name differs between the sides under --any-gpu; the candidate's object does not.
    outcomes = {id(each.candidate): each for each in (comparison.verdicts if comparison else [])}
    contents = Contents([], [], *_remarks(groups, comparison))
    by_benchmark: dict[str, list[Sweep]] = defaultdict(list)
    for group in groups:
        sweeps, guesses = arrange(group, _points(group, outcomes), x_axis)
        contents.axis_notes += [guess for guess in guesses if guess not in contents.axis_notes]
        for sweep in sweeps:
            contents.unmeasured += [(group.label, each) for each in sweep.unmeasured]
            if sweep.points:
                by_benchmark[sweep.benchmark].append(sweep)
    prefix = "Recorded results · " if recorded else ""
    contents.chapters = [_chapter(sweeps, outcomes, prefix) for sweeps in by_benchmark.values()]
    titles = [f"workload {section.panels[0].sweep.name}" for section in contents.sections]
    for section, anchor in zip(contents.sections, unique_slugs(titles), strict=True):
        section.anchor = anchor
    return contents


def _check_axis(groups: Sequence[Group], x_axis: str | None) -> None:
    axes = {
        axis for group in groups for each in group.configurations.values() for axis in each.axes
    }
    if x_axis is not None and x_axis not in axes:
        raise WarpgaugeError(
            f"--x {x_axis}: no benchmark in {groups[0].runs[0].path} has that axis; "
            f"the axes are: {', '.join(sorted(axes)) or 'none'}"
        )


def _remarks(groups: Sequence[Group], comparison: Comparison | None) -> tuple[list[str], list[str]]:
    """Problems and notes. A lost shard must show whether or not there is a baseline."""
    if comparison:
        return comparison.problems, sensitivity(comparison) + comparison.notes
    side = "reported"
    problems = [text for each in groups for text in incomplete_runs(each, side)]
    problems += [text for each in groups for text in lost_shards(each, f"{side} run")]
    notes = [text for each in groups for text in run_warnings(each, side)]
    return problems, list(dict.fromkeys(notes))


def _points(group: Group, outcomes: dict[int, ConfigurationVerdict]) -> dict[str, Point]:
    points = {}
    for name, each in group.configurations.items():
        try:
            if each.measured:
                points[name] = make_point(each, outcomes.get(id(each)))
        except FormatError as error:
            path = next(run.path for run in group.runs if name in run.configurations)
            raise WarpgaugeError(f"{path}: {name}: {error}") from None
    return points


def _chapter(
    sweeps: Sequence[Sweep], outcomes: dict[int, ConfigurationVerdict], prefix: str
) -> Chapter:
    by_workload: dict[object, list[Sweep]] = defaultdict(list)
    by_gpu: dict[object, list[Sweep]] = defaultdict(list)
    for sweep in sweeps:
        by_workload[frozenset(sweep.fixed.items()), frozenset(sweep.axes)].append(sweep)
        if sweep.best and len(sweep.values(sweep.axes[0])) > 1:
            by_gpu[sweep.gpu, frozenset(sweep.fixed), sweep.axes[0]].append(sweep)
    sections = [
        Section([_panel(each, outcomes, prefix) for each in alike], _across_gpus(alike, prefix))
        for alike in by_workload.values()
    ]
    plots = [
        Plot(
            f"{alike[0].gpu} {alike[0].benchmark} workloads",
            f"The best {alike[0].axes[0]} for each workload of {alike[0].benchmark}",
            partial(draw_across_workloads, alike, prefix + alike[0].gpu),
        )
        for alike in by_gpu.values()
        if len(alike) > 1
    ]
    return Chapter(sections, plots)


def _panel(sweep: Sweep, outcomes: dict[int, ConfigurationVerdict], prefix: str) -> Panel:
    kinds = [("curve", draw_curve) if sweep.axes else ("processes", draw_processes)]
    if len(sweep.axes) > 1:
        kinds.append(("heat map", draw_heat_map))
    plots = [
        Plot(
            f"{sweep.gpu} {sweep.name} {kind}",
            f"{sweep.title} on {sweep.gpu}: {kind}",
            partial(draw, sweep, prefix + sweep.gpu),
        )
        for kind, draw in kinds
    ]
    found = {outcomes[id(each)].verdict for each in sweep.configurations if id(each) in outcomes}
    return Panel(sweep, plots, next((verdict for verdict in Verdict if verdict in found), None))


def _across_gpus(sweeps: Sequence[Sweep], prefix: str) -> list[Plot]:
    if len(sweeps) < 2:
        return []
    draw = partial(draw_gpus, sweeps, f"{prefix}GPUs side by side")
    return [Plot(f"gpus {sweeps[0].name}", f"{sweeps[0].title}: GPUs side by side", draw)]
