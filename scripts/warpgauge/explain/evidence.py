"""Gathers what explains a gate's regressions, once its verdicts stand."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from warpgauge.code.architectures import capability_of
from warpgauge.code.model import KernelDiff
from warpgauge.code.tools import require_tools
from warpgauge.drivers.driver import at_once
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.causes import explain
from warpgauge.explain.kernels import pair_kernels
from warpgauge.explain.profiler import profile
from warpgauge.gate.recording import Recording
from warpgauge.judge.findings import Comparison, Verdict
from warpgauge.model.configuration import Configuration
from warpgauge.model.inventory import CodeDifference, Kernel

_MOST_TRACED = 100
_MOST_PROFILED = 10

Pair = tuple[Configuration, Configuration]


def explain_gate(
    comparison: Comparison, before: Recording, after: Recording, counters: bool
) -> None:
    """The evidence goes into the recordings' inventories, so the kept files repeat the causes."""
    changes = comparison.changes
    pairs = [(old, new) for each, old, new in changes if each.verdict is Verdict.REGRESSION]
    if pairs and before.driver.can_trace and after.driver.can_trace:
        comparison.notes += _gather(pairs[:_MOST_TRACED], before, after, counters)
    for _, old, new in changes:
        old.operations = before.inventory.get(old.name)
        new.operations = after.inventory.get(new.name)
    explain(comparison)


def _gather(pairs: list[Pair], before: Recording, after: Recording, counters: bool) -> list[str]:
    """Returns notes on what could not be had."""
    at_once(
        {
            before.driver: partial(before.trace, {old.name for old, _ in pairs}),
            after.driver: partial(after.trace, {new.name for _, new in pairs}),
        }
    )
    pairs = [p for p in pairs if p[0].name in before.inventory and p[1].name in after.inventory]
    if not pairs:
        reason = before.trace_failure or after.trace_failure
        return [f"The kernels that ran could not be recorded: {reason}"] if reason else []
    notes = []
    try:
        _add_code_differences(pairs, before, after)
    except WarpgaugeError as error:
        notes.append(f"The machine code was not compared: {error}")
    worst = _worst_of_each(pairs)
    if not (counters and after.driver.profiling_command({new.name for _, new in worst})):
        return notes
    try:
        _add_counters(before, {old.name for old, _ in worst})
        _add_counters(after, {new.name for _, new in worst})
    except WarpgaugeError as error:
        notes.append(f"For hardware counters such as bank conflicts, {error}.")
    return notes


def _worst_of_each(pairs: list[Pair]) -> list[Pair]:
    """One for each benchmark, whose configurations mostly share their cause."""
    worst: dict[str, Pair] = {}
    for pair in pairs:
        worst.setdefault(pair[1].benchmark, pair)
    return list(worst.values())[:_MOST_PROFILED]


def _add_counters(side: Recording, names: set[str]) -> None:
    try:
        counters = profile(
            side.driver.profiling_command(names), names, side.driver.command.directory
        )
    except WarpgaugeError as error:
        raise WarpgaugeError(side.driver.command.settings.hidden_in(str(error))) from None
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
    if not (changed and before.driver.code_file and after.driver.code_file):
        return
    require_tools()
    files = before.driver.code_file, after.driver.code_file
    card = after.results().context.get("gpu") or {}
    compared = dict(_compared(changed, files, capability_of(card.get("compute_capability", "0"))))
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
