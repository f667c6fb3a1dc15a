"""Runs the gates of a search: first of everything, and then of what regressed."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from warpgauge.drivers.choosing import Driving
from warpgauge.drivers.command import Command
from warpgauge.gate.live import BareGate
from warpgauge.judge.findings import Comparison, CurveFinding, Finding, Verdict
from warpgauge.model.configuration import Configuration, Workload

# More would lengthen every gate, and mostly share their culprit with these.
_MOST_FOLLOWED = 20


def regressions(comparison: Comparison) -> list[Finding]:
    """Worst first. A workload's own counts only where it says more than its configuration's.

    A command's kernels come and go, so they count only where nothing else regressed.
    """
    found = [
        each
        for each in comparison.findings
        if each.gated and each.verdict is Verdict.REGRESSION
        if not isinstance(each, CurveFinding) or each.reference.name != each.subject.name
    ]
    return [each for each in found if not any(side and side.part for side in each.sides)] or found


class Gates:
    def __init__(self, gate: BareGate, driving: Driving, folder: Path) -> None:
        self._gate, self._driving, self._folder = gate, driving, folder
        self._narrowed: Callable[[Command], Command] = lambda command: command

    def run(self, baseline: Command, candidate: Command, name: str, explains: bool) -> Comparison:
        """The results are kept under `name`."""
        sides = self._narrowed(baseline), self._narrowed(candidate)
        return self._gate(*sides, self._driving, self._folder / name, explains)[0]

    def run_and_narrow(
        self, baseline: Command, candidate: Command, name: str
    ) -> tuple[Comparison, bool]:
        """Gates everything. True if later gates measure less than that, and so may name it anew."""
        out_dir = self._folder / name
        comparison, drivers = self._gate(baseline, candidate, self._driving, out_dir, False)
        followed = regressions(comparison)[:_MOST_FOLLOWED]
        if not (followed and drivers.again):
            return comparison, False
        again = drivers.again([c for each in followed for c in _needed_for(each, comparison)])
        self._driving = replace(self._driving, flags=again.flags)
        if candidate.is_folder:
            member = Path(again.candidate.words[0]).relative_to(candidate.words[0])
            self._narrowed = lambda folder: replace(
                folder,
                name=f"{folder.name}/{member}",
                words=(str(folder.words[0] / member), *folder.words[1:]),
            )
        return comparison, True


def _needed_for(finding: Finding, comparison: Comparison) -> list[Configuration]:
    """Between the ends, any configuration of a workload may be the one that it ships."""
    if not isinstance(finding, CurveFinding):
        return [each for each in finding.sides if each]
    return [
        each
        for verdict in comparison.verdicts
        for each in verdict.sides
        if each and Workload(each.benchmark, each.workload).name == finding.workload
    ]
