"""Writes the report: the plots first, then the page that embeds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from warpgauge.errors import ExitCode
from warpgauge.explain.causes import explain
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Comparison, Options, Verdict
from warpgauge.judge.pairing import match_groups
from warpgauge.model.configuration import Status
from warpgauge.model.run import Group
from warpgauge.outputs import REPORT_PAGE
from warpgauge.show import summary
from warpgauge.show.next_step import next_step
from warpgauge.show.report.choices import Choices
from warpgauge.show.report.contents import Contents, gather
from warpgauge.show.report.environment import describe_environment
from warpgauge.show.report.page import write_page
from warpgauge.show.report.rendering import write_plots
from warpgauge.show.report.setbacks import find_setbacks
from warpgauge.text import counted

_DEFAULT_CHOICES = Choices()


@dataclass(frozen=True)
class Headline:
    text: str
    tone: str  # a class in style.css: good, bad, unsure or plain


@dataclass(frozen=True)
class Written:
    page: Path
    headline: Headline
    contents: Contents


def write_report(
    groups: Sequence[Group],
    directory: Path,
    baseline: Sequence[Group] | None,
    options: Options,
    choices: Choices = _DEFAULT_CHOICES,
    problems: Sequence[str] = (),
) -> Written:
    """`problems` are those that a gate knows of, which its results may not show."""
    comparison, baseline_of = None, {}
    if baseline is not None:
        comparison = explain(compare(baseline, groups, options))
        comparison.problems = list(dict.fromkeys([*comparison.problems, *problems]))
        matched = match_groups(baseline, groups, options.any_gpu)
        baseline_of = {after.gpu_name: before for before, after in matched if before.runs}
    contents = gather(groups, comparison, choices)
    headline = _judged(comparison) if comparison else _unjudged(contents)
    if choices.recorded:
        headline = Headline(f"Recorded results. {headline.text}", headline.tone)
    setbacks, shared_causes = find_setbacks(comparison) if comparison else ([], [])
    write_plots(contents.plots, directory)
    page = write_page(
        "report.html.j2",
        REPORT_PAGE,
        directory,
        contents=contents,
        anchors=contents.anchors,
        comparison=comparison,
        setbacks=setbacks,
        shared_causes=shared_causes,
        next_step=next_step(comparison) if comparison else None,
        headline=headline,
        recorded=choices.recorded,
        groups=groups,
        environments=[
            describe_environment(each, baseline_of.get(each.gpu_name)) for each in groups
        ],
    )
    return Written(page, headline, contents)


def _judged(comparison: Comparison) -> Headline:
    tone = (
        "unsure" if Verdict.INCONCLUSIVE in comparison.counts or comparison.reads_slower else "good"
    )
    passed = comparison.exit_code is ExitCode.PASSED
    return Headline(summary.headline(comparison), tone if passed else "bad")


def _unjudged(contents: Contents) -> Headline:
    failed = sum(each.status is Status.FAILED for _, each in contents.unmeasured)
    if failed:
        return Headline(f"{counted(failed, 'configuration')} failed", "bad")
    if contents.problems:
        return Headline("The results are incomplete", "bad")
    if not contents.sections:
        return Headline("Nothing was measured", "bad")
    return Headline(f"{counted(len(contents.sections), 'workload')}, no baseline", "plain")
