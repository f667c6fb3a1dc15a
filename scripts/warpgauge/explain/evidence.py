"""Gathers what explains a gate's regressions, once its verdicts stand."""

from dataclasses import replace
from functools import partial

from warpgauge.drivers.driver import at_once
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.causes import explain
from warpgauge.explain.kernels import pair_kernels
from warpgauge.explain.machine_code import add_code_differences
from warpgauge.explain.profiler import profile
from warpgauge.gate.recording import Recording
from warpgauge.judge.findings import Comparison, Verdict
from warpgauge.model.configuration import Configuration
from warpgauge.model.inventory import Kernel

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
    try:
        notes = add_code_differences(_changed_kernels(pairs, before, after), before, after)
    except WarpgaugeError as error:
        notes = [
            after.driver.command.settings.hidden_in(f"The machine code was not compared: {error}")
        ]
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


def _changed_kernels(
    pairs: list[Pair], before: Recording, after: Recording
) -> dict[Kernel, Kernel]:
    """The candidate's, each with the baseline's."""
    return {
        new.kernel: old.kernel
        for first, second in pairs
        for old, new in pair_kernels(
            before.inventory[first.name], after.inventory[second.name]
        ).common
        if old.kernel.fingerprint != new.kernel.fingerprint
    }
