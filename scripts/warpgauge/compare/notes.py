"""Tells the reader what qualifies the verdicts."""

from collections.abc import Sequence

from warpgauge.compare.model import ConfigurationVerdict, Evidence, Options
from warpgauge.compare.thresholds import matches
from warpgauge.results import Group
from warpgauge.text import counted


def evidence_notes(verdicts: Sequence[ConfigurationVerdict]) -> list[str]:
    judgements = [each.judgement for each in verdicts if each.judgement]
    notes = []
    if weak := sum(each.evidence is Evidence.SINGLE_PROCESS for each in judgements):
        notes.append(
            f"The evidence is weak for {counted(weak, 'configuration')}: with a single process on "
            "a side, the threshold alone decides. Give each side several runs."
        )
    if elsewhere := sum(each.evidence is Evidence.OTHER_CARD for each in judgements):
        notes.append(
            f"The sides ran on different or unknown cards for {counted(elsewhere, 'configuration')}"
            ". Cards of one model differ; warpgauge gate resolves smaller changes."
        )
    if trimmed := sum(each.outliers > 0 for each in judgements):
        notes.append(f"An outlying process was set aside in {counted(trimmed, 'configuration')}.")
    return notes


def unused_pattern_notes(verdicts: Sequence[ConfigurationVerdict], options: Options) -> list[str]:
    configurations = [found for each in verdicts if (found := each.candidate or each.baseline)]
    return [
        f"The threshold pattern {pattern} matches nothing."
        for pattern in options.thresholds.patterns
        if not any(matches(pattern, configuration) for configuration in configurations)
    ]


def run_warnings(group: Group, side: str) -> list[str]:
    return [
        f"The {side} run warned: {warning}"
        for run in group.runs
        if run.native
        for warning in run.context.get("warnings") or []
    ]
