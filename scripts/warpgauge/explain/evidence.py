"""Gathers what explains a gate's regressions, once its verdicts stand."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from warpgauge.code.architectures import capability_of
from warpgauge.code.model import KernelDiff
from warpgauge.code.tools import require_tools
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.kernels import pair_kernels
from warpgauge.explain.profiler import profile
from warpgauge.gate.recording import Recording, on_both
from warpgauge.judge.findings import Comparison, CurveFinding, Finding, Verdict
from warpgauge.model.configuration import Configuration
from warpgauge.model.inventory import CodeDifference, Kernel

_MOST_TRACED = 100
_MOST_PROFILED = 10

Pair = tuple[Configuration, Configuration]


def gather_evidence(
    comparison: Comparison, before: Recording, after: Recording, counters: bool
) -> list[str]:
    """Adds it to the recordings' inventories. Returns notes on what could not be had."""
    findings: list[Finding] = [*comparison.verdicts, *comparison.curves]
    pairs = [pair for each in findings if (pair := _regressed(each))][:_MOST_TRACED]
    if not pairs or not (before.can_trace and after.can_trace):
        return []
    names = {before: {old.name for old, _ in pairs}, after: {new.name for _, new in pairs}}
    on_both(lambda side: side.trace(names[side]), (before, after))
    pairs = [p for p in pairs if p[0].name in before.inventory and p[1].name in after.inventory]
    if not pairs:
        reason = before.trace_failure or after.trace_failure
        return [f"The kernels that ran could not be recorded: {reason}"] if reason else []
    notes = []
    try:
        _add_code_differences(pairs, before, after)
    except WarpgaugeError as error:
        notes.append(f"The machine code was not compared: {error}")
    if not counters:
        return notes
    worst = _worst_of_each(pairs)
    try:
        _add_counters(before, {old.name for old, _ in worst})
        _add_counters(after, {new.name for _, new in worst})
    except WarpgaugeError as error:
        notes.append(f"For hardware counters such as bank conflicts, {error}.")
    return notes


def _regressed(finding: Finding) -> Pair | None:
    if finding.verdict is not Verdict.REGRESSION:
        return None
    if isinstance(finding, CurveFinding):
        return (finding.reference, finding.subject) if finding.gated else None
    assert finding.baseline and finding.candidate
    return finding.baseline, finding.candidate


def _worst_of_each(pairs: list[Pair]) -> list[Pair]:
    """One for each benchmark, whose configurations mostly share their cause."""
    worst: dict[str, Pair] = {}
    for pair in pairs:
        worst.setdefault(pair[1].benchmark, pair)
    return list(worst.values())[:_MOST_PROFILED]


def _add_counters(side: Recording, names: set[str]) -> None:
    try:
        counters = profile(side.profiling_command(names), names, side.command.directory)
    except WarpgaugeError as error:
        raise WarpgaugeError(side.command.settings.hidden_in(str(error))) from None
    for name in names:
        side.inventory[name] = tuple(
            replace(each, counters=counters.get((name, each.kernel.symbol), {}))
            if each.kernel
            else each
            for each in side.inventory[name]
        )


def _add_code_differences(pairs: list[Pair], before: Recording, after: Recording) -> None:
    changed = {
        new.kernel: old.kernel
        for first, second in pairs
        for old, new in pair_kernels(
            before.inventory[first.name], after.inventory[second.name]
        ).common
        if old.kernel.fingerprint != new.kernel.fingerprint
    }
    if not (changed and before.executable and after.executable):
        return
    require_tools()
    files = before.executable, after.executable
    compared = dict(_compared(changed, files, after.compute_capability))
    for name, operations in after.inventory.items():
        after.inventory[name] = tuple(
            replace(each, kernel=compared[each.kernel]) if each.kernel in compared else each
            for each in operations
        )


def _compared(
    changed: dict[Kernel, Kernel], files: tuple[Path, Path], compute_capability: int
) -> Iterator[tuple[Kernel, Kernel]]:
    """Each kernel of the candidate that its executable holds, and the same with its differences."""
    from warpgauge.code.comparison import diff_files
    from warpgauge.code.differences import is_substantial
    from warpgauge.code.names import readable

    # The card runs the newest code that is not too new for it.
    by_name: dict[str, KernelDiff] = {}
    listed = diff_files(*files).kernels
    for each in sorted(listed, key=lambda each: capability_of(each.architecture)):
        if each.old and each.new and capability_of(each.architecture) <= compute_capability:
            by_name[each.name] = each
    for new, old in changed.items():
        if found := by_name.get(readable(new.symbol)):
            differences = tuple(
                CodeDifference(
                    each.kind.value, each.direction.value, each.text, is_substantial(each)
                )
                for each in found.differences
            )
            yield new, replace(new, compared_with=old.fingerprint, differences=differences)
