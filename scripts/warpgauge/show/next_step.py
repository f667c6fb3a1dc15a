"""What to look at first in a failed comparison, and the command that measures just that again."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from warpgauge.drivers.flags import filter_for
from warpgauge.formats import google_benchmark, nvbench
from warpgauge.judge.findings import Comparison, CurveFinding, Finding, Verdict
from warpgauge.model.cause import Likelihood, listed
from warpgauge.model.configuration import Configuration
from warpgauge.model.measurement import GRAPH
from warpgauge.show.tables import change_of, short_name

_MOST_MEASURED_AGAIN = 5
_MOST_CAUSES = 2
# These say what differs, and not why it costs time.
_VAGUE = Likelihood.SLOWER_KERNEL, Likelihood.OTHER_CODE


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
    # One command runs one program on one card.
    again = [each for each in failing if _program(each) == _program(worst)][:_MOST_MEASURED_AGAIN]
    chosen = [each for finding in again for each in finding.sides if each]
    if comparison.gate_command:
        words = comparison.gate_command(chosen + _companions(again, comparison))
    else:
        words = _command(worst.sides[1], chosen)
    which = "what fails" if len(again) == len(failing) else "the worst of what fails"
    invitation = f"To measure {which} again:" if words else ""
    # What ranks after an unknown cause explains less than it.
    known = takewhile(lambda each: each.likelihood is not Likelihood.UNKNOWN, worst.causes)
    likely = [each for each in known if each.likelihood is not Likelihood.CIRCUMSTANCE]
    why = "; ".join(listed(likely[:_MOST_CAUSES]))
    if why and all(each.likelihood in _VAGUE for each in likely):
        why = f"unknown, but {why}"
    return NextStep(short_name(worst), _reason(worst), invitation, shlex.join(words), why)


def _program(finding: Finding) -> tuple[object, ...]:
    candidate = finding.sides[1]
    return finding.gpu, candidate and candidate.origin.context.get("executable")


def _reason(finding: Finding) -> str:
    judgement = finding.judgement
    if judgement is None or finding.verdict in (Verdict.FAILED, Verdict.MISSING):
        return f"{finding.verdict.value}, {finding.reason.words}"
    if other := judgement.overruled_by:
        return f"{finding.verdict.value}, {change_of(other)} in the {other.metric.label}"
    which = f" in the {finding.kind.value} time" if isinstance(finding, CurveFinding) else ""
    return f"{finding.verdict.value}, {change_of(judgement)}{which}"


def _companions(findings: Sequence[Finding], comparison: Comparison) -> list[Configuration]:
    """A gate gives no verdicts unless some configuration has a time on both sides."""
    if any(each.judgement for each in findings):
        return []
    timed = [each.candidate for each in comparison.verdicts if each.judgement and each.candidate]
    return sorted(timed, key=lambda each: (each.heuristic_only, each.time_us))[:1]


def _command(candidate: Configuration | None, chosen: list[Configuration]) -> list[str]:
    """The one that runs the candidate's program, if the results name it."""
    origin = candidate and candidate.origin
    executable = origin and origin.context.get("executable")
    if not origin or not executable or not isinstance(executable, str):
        return []
    tool = origin.context.get("tool")
    if origin.native and tool not in (None, nvbench.TOOL, google_benchmark.TOOL):
        return []
    if tool == nvbench.TOOL:
        names = dict.fromkeys(str(each.details.get("nvbench_benchmark")) for each in chosen)
        return [executable, *(word for name in names for word in ("--benchmark", name))]
    flags = ["--cache", "hot"] if origin.native and origin.context.get("cache") == "hot" else []
    if origin.sustained_seconds:
        flags += ["--sustained", f"{origin.sustained_seconds:g}"]
    if candidate and candidate.method.timer == GRAPH:
        flags += ["--timer", GRAPH]
    interpreter = origin.context.get("interpreter")
    return [*[str(interpreter)] * bool(interpreter), executable, *flags, filter_for(chosen)]
