"""Decides what the report holds: its sections, and the plots in each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial

from warpgauge.errors import WarpgaugeError
from warpgauge.formats.fields import FormatError
from warpgauge.judge.completeness import incomplete_runs, lost_shards
from warpgauge.judge.findings import Comparison, ConfigurationVerdict, Verdict
from warpgauge.judge.notes import run_warnings
from warpgauge.model.configuration import Configuration
from warpgauge.model.run import Group
from warpgauge.show.report.arrangement import arrange
from warpgauge.show.report.card import describe_card
from warpgauge.show.report.chapters import (
    Chapter,
    Panel,
    Section,
    benchmark_chapter,
    family_chapters,
    grouped,
    rooflines,
    thin_out,
)
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.kernels import RankedKernel, rank_kernels, without_kernels
from warpgauge.show.report.plots.changes import changes_in, draw_changes
from warpgauge.show.report.points import Point, make_point
from warpgauge.show.report.rates import telling_quantity
from warpgauge.show.report.rendering import Plot, unique_slugs
from warpgauge.show.report.versions import Versions
from warpgauge.show.report.wording import listed
from warpgauge.show.summary import sensitivity


@dataclass
class Contents:
    problems: list[str]
    notes: list[str]
    chapters: list[Chapter] = field(default_factory=list)
    changes: Plot | None = None
    rooflines: list[Plot] = field(default_factory=list)
    unmeasured: list[tuple[str, Configuration]] = field(default_factory=list)  # with the GPU's name
    axis_notes: list[str] = field(default_factory=list)
    # A command's kernels, by the GPU's name.
    rankings: dict[str, list[RankedKernel]] = field(default_factory=dict)

    @property
    def sections(self) -> list[Section]:
        return [section for chapter in self.chapters for section in chapter.sections]

    @property
    def panels(self) -> list[Panel]:
        return [panel for section in self.sections for panel in section.panels]

    @property
    def families(self) -> list[Versions]:
        """The versions that no one panel holds, where one can be called the fastest."""
        spread = (each for c in self.chapters if not c.sections for each in c.versions)
        return [each for each in spread if each.workload.tuned]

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
        plots = [plot for owner in owners for plot in owner.plots] + self.rooflines
        return [*plots, self.changes] if self.changes else plots


def gather(groups: Sequence[Group], comparison: Comparison | None, choices: Choices) -> Contents:
    _check_names(groups, choices)
    # A GPU's name differs between the sides under --any-gpu; the candidate's object does not.
    outcomes = {id(each.candidate): each for each in (comparison.verdicts if comparison else [])}
    contents = Contents(*_remarks(groups, comparison))
    sweeps = []
    for group in groups:
        if ranking := rank_kernels(group):
            contents.rankings[group.label] = ranking
        group = without_kernels(group)
        arranged, guesses = arrange(group, _points(group, outcomes), choices)
        contents.axis_notes += [guess for guess in guesses if guess not in contents.axis_notes]
        card = describe_card(group, choices.peak_tflops)
        for sweep in arranged:
            sweep.card = card
            contents.unmeasured += [(group.label, each) for each in sweep.unmeasured]
        sweeps += [sweep for sweep in arranged if sweep.points]
    # Library calls have been seen as lines on the way, so their own plots come last.
    sweeps.sort(key=lambda sweep: sweep.is_library)
    contents.chapters = family_chapters(sweeps, choices) + [
        benchmark_chapter(alike, choices) for alike in grouped(sweeps, lambda each: each.benchmark)
    ]
    if not choices.all_plots:
        thin_out(contents.chapters)
    if comparison and (rows := changes_in(comparison)):
        caption = choices.caption(", ".join(group.label for group in groups))
        description = "Each configuration's change against the baseline"
        contents.changes = Plot("changes", description, partial(draw_changes, rows, caption))
    contents.rooflines = rooflines(sweeps, choices)
    contents.axis_notes[:0] = _unheeded(contents, choices)
    for panel in contents.panels:
        found = {outcomes[id(c)].verdict for c in panel.sweep.configurations if id(c) in outcomes}
        panel.verdict = next((verdict for verdict in Verdict if verdict in found), None)
    titles = [f"workload {section.panels[0].sweep.name}" for section in contents.sections]
    for section, anchor in zip(contents.sections, unique_slugs(titles), strict=True):
        section.anchor = anchor
    return contents


def _check_names(groups: Sequence[Group], choices: Choices) -> None:
    configurations = [each for group in groups for each in group.configurations.values()]
    axes = {axis for each in configurations for axis in each.axes}
    benchmarks = {each.benchmark for each in configurations}
    path, known = groups[0].runs[0].path, ", ".join(sorted(axes)) or "none"
    if choices.x is not None and choices.x not in axes:
        raise WarpgaugeError(
            f"--x {choices.x}: no benchmark in {path} has that axis; the axes are: {known}"
        )
    for name in choices.versions:
        if name not in axes and sum(fnmatchcase(each, name) for each in benchmarks) < 2:
            raise WarpgaugeError(
                f"--versions {name}: that is neither an axis in {path} nor a pattern that matches "
                f"two of its benchmarks; the axes are: {known}"
            )


def _unheeded(contents: Contents, choices: Choices) -> list[str]:
    """Says where a flag names something that exists, and still could not be drawn."""
    notes = []
    sweeps = [panel.sweep for panel in contents.panels]
    if x := choices.x:
        drawn = {s.benchmark for s in sweeps if x in s.axes and len(s.values(x)) > 1}
        for chapter in contents.chapters:
            drawn |= {each.sweeps[0].benchmark for each in chapter.sizes if x in each.axes}
        having = (s.benchmark for s in sweeps if x in s.fastest.configuration.axes)
        if left := [name for name in dict.fromkeys(having) if name not in drawn]:
            notes.append(
                f"--x {x} has no effect on {listed(left)}: a plot along {x} needs two or more "
                "measured values of it, with the other workload axes equal."
            )
    found = [each for chapter in contents.chapters for each in chapter.versions]
    for name in choices.versions:
        parts = [part for each in found for part in each.sweeps.values()]
        by_axis = (name in part.fastest.configuration.axes for part in parts)
        is_ranked = any(each.axes[:1] == [name] and len(each.points) > 1 for each in sweeps)
        if not (is_ranked or any(by_axis) or any(name == e.workload.benchmark for e in found)):
            notes.append(
                f"--versions {name} has no effect: no two of them were measured on the same "
                "workload. Versions need workload axes with equal names and values."
            )
    return notes


def _remarks(groups: Sequence[Group], comparison: Comparison | None) -> tuple[list[str], list[str]]:
    """Problems and notes. A lost shard must show whether or not there is a baseline."""
    if comparison:
        return comparison.problems, sensitivity(comparison) + comparison.notes
    side = "reported"
    problems = [text for each in groups for text in incomplete_runs(each, side)]
    problems += [text for each in groups for text in lost_shards(each, f"{side} run")]
    notes = [text for each in groups for text in each.notes + run_warnings(each, side)]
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
    for alike in grouped(points.values(), lambda point: point.configuration.benchmark):
        quantity = telling_quantity([point.work for point in alike])
        for point in alike:
            point.quantity = quantity
    return points
