"""What to look at first in a failed comparison, and the command that measures just that again."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from warpgauge.drivers.flags import exact_filters, literal
from warpgauge.judge.findings import Comparison, CurveFinding, Finding, Verdict
from warpgauge.model.cause import Likelihood
from warpgauge.model.configuration import Configuration, Workload
from warpgauge.model.run import Run
from warpgauge.show.tables import change_of, short_name

_MOST_MEASURED_AGAIN = 5
_MOST_CAUSES = 2


@dataclass
class NextStep:
    name: str
    # What is wrong with it.
    reason: str
    # A sentence that leads to `command`, which is quoted for a shell. Both may be empty.
    invitation: str
    command: str
    # The likeliest causes, which may be none.
    why: str = ""


def next_step(comparison: Comparison) -> NextStep | None:
    failing: list[Finding] = [each for each in comparison.verdicts if comparison.fails_on(each)]
    failing += [
        each
        for each in comparison.curves
        if comparison.fails_on(each)
        and (not failing or each.reference.name != each.subject.name or not each.judgement)
    ]
    if not failing:
        return None
    worst = failing[0]
    run = _candidate_run(comparison, worst)
    # One command runs one program on one card.
    again = [
        each
        for each in failing
        if run
        and each.gpu == worst.gpu
        and (other := _candidate_run(comparison, each))
        and other.context.get("executable") == run.context.get("executable")
    ][:_MOST_MEASURED_AGAIN]
    chosen = [each for finding in again for each in _runs(finding)]
    words = _command(comparison.gate_command, run, chosen) if run else []
    which = "just what fails" if len(again) == len(failing) else "the worst of what fails"
    invitation = f"To measure {which} again:" if words else ""
    likely = [each for each in worst.causes if each.likelihood is not Likelihood.CIRCUMSTANCE]
    why = "; ".join(map(str, likely[:_MOST_CAUSES]))
    return NextStep(short_name(worst), _reason(worst), invitation, shlex.join(words), why)


def _candidate_run(comparison: Comparison, finding: Finding) -> Run | None:
    runs = _runs(finding)
    return comparison.candidate_runs.get((finding.gpu, runs[-1].name)) if runs else None


def _reason(finding: Finding) -> str:
    judgement = finding.judgement
    if judgement is None or finding.verdict in (Verdict.FAILED, Verdict.MISSING):
        return finding.verdict.value
    if judgement.means:
        return f"{finding.verdict.value}, {change_of(judgement.means)} in the mean time"
    which = f" in the {finding.kind.value} time" if isinstance(finding, CurveFinding) else ""
    return f"{finding.verdict.value}, {change_of(judgement)}{which}"


def _runs(finding: Finding) -> list[Configuration]:
    """The configurations that must run to repeat it. The last is the candidate's."""
    if isinstance(finding, CurveFinding):
        return [finding.reference, finding.subject]
    return [finding.candidate] if finding.candidate else []


def _command(gate: Sequence[str], run: Run, chosen: list[Configuration]) -> list[str]:
    if gate:
        return [*gate, _filter(chosen)]
    executable = run.context.get("executable")
    if not executable or not isinstance(executable, str):
        return []
    if run.context.get("tool") == "NVBench":
        names = dict.fromkeys(each.details["nvbench_benchmark"] for each in chosen)
        return [executable, *(word for name in names for word in ("--benchmark", name))]
    flags = ["--cache", "hot"] if run.native and run.context.get("cache") == "hot" else []
    if run.sustained_seconds:
        flags += ["--sustained", f"{run.sustained_seconds:g}"]
    if any(each.method.timer == "graph" for each in chosen):
        flags += ["--timer", "graph"]
    interpreter = [str(run.context["interpreter"])] if run.context.get("interpreter") else []
    return [*interpreter, executable, *flags, _filter(chosen)]


def _filter(chosen: list[Configuration]) -> str:
    # A row that only the heuristic adds has no listed name. It comes with its workload.
    workloads = [
        Workload(str(c.details.get("benchmark")), c.workload).name
        for c in chosen
        if c.heuristic_only
    ]
    patterns = exact_filters(dict.fromkeys(c.run_name for c in chosen if not c.heuristic_only))
    patterns += [f"^{literal(name)}/" for name in dict.fromkeys(workloads)]
    return f"--benchmark_filter={'|'.join(patterns)}"
