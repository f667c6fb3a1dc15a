"""Gathers what explains a gate's regressions, once its verdicts stand."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from warpgauge.code.architectures import capability_of
from warpgauge.code.tools import require_tools
from warpgauge.drivers.command import Command
from warpgauge.drivers.driver import at_once
from warpgauge.drivers.shared_code import note_opened_libraries
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.causes import explain
from warpgauge.explain.kept_evidence import FOLDER, clear_evidence, keep_evidence
from warpgauge.explain.profiler import Profile, profile
from warpgauge.gate.kept_files import SIDES
from warpgauge.gate.live import Afterwards
from warpgauge.gate.recording import Recording
from warpgauge.judge.findings import Comparison, Verdict
from warpgauge.judge.notes import has_other_code, withdraw_same_binary
from warpgauge.model.configuration import Configuration
from warpgauge.text import counted

CODE_VARIABLE = "WARPGAUGE_CODE_DIR"
_MOST_TRACED = 100
_MOST_PROFILED = 10
_REPORT = "profile.ncu-rep"

Pair = tuple[Configuration, Configuration]


@contextmanager
def explaining(
    baseline: Command, candidate: Command, out_dir: Path, counters: bool
) -> Iterator[tuple[Command, Command, Afterwards]]:
    """Gives the commands that leave their code behind, and what explains their gate."""
    clear_evidence(out_dir, baseline.files + candidate.files)
    scratch = partial(tempfile.TemporaryDirectory, prefix="warpgauge-", ignore_cleanup_errors=True)
    with scratch() as old, scratch() as new:
        yield (
            baseline.with_environment(**{CODE_VARIABLE: old}),
            candidate.with_environment(**{CODE_VARIABLE: new}),
            partial(_explain_gate, (Path(old), Path(new)), out_dir, counters),
        )


class _Side:
    def __init__(self, recording: Recording, scratch: Path) -> None:
        self.recording, self.scratch = recording, scratch
        self.profile: Profile = {}
        self.cubins: set[Path] = set()

    def add_counters(self, names: set[str]) -> None:
        driver, inventory = self.recording.driver, self.recording.inventory
        command, report = driver.profiling_command(names), self.scratch / _REPORT
        self.profile = profile(
            command, names, report, driver.command.directory, driver.command.environment
        )
        counters = {key: each.counters for key, each in self.profile.items()}
        for name in names:
            inventory[name] = tuple(
                replace(each, counters=counters.get((name, each.kernel.symbol), {}))
                if each.kernel
                else each
                for each in inventory[name]
            )


def _explain_gate(
    scratch: Sequence[Path],
    out_dir: Path,
    counters: bool,
    comparison: Comparison,
    before: Recording,
    after: Recording,
) -> None:
    """The evidence goes into the recordings' inventories, so the kept files repeat the causes."""
    note_opened_libraries(comparison, [each.driver.command for each in (before, after)], scratch)
    changes = comparison.changes
    pairs = [(old, new) for each, old, new in changes if each.verdict is Verdict.REGRESSION]
    if pairs and before.driver.can_trace and after.driver.can_trace:
        sides = _Side(before, scratch[0]), _Side(after, scratch[1])
        notes = _gather(pairs[:_MOST_TRACED], *sides, counters)
        comparison.notes += map(after.driver.command.settings.hidden_in, notes)
        comparison.notes += _keep(sides, out_dir)
    for _, old, new in changes:
        old.operations = before.inventory.get(old.name)
        new.operations = after.inventory.get(new.name)
        if has_other_code(old, new):
            withdraw_same_binary(comparison)
    explain(comparison)


def _gather(pairs: list[Pair], first: _Side, second: _Side, counters: bool) -> Iterator[str]:
    """Yields notes on what could not be had."""
    before, after = first.recording, second.recording
    at_once(
        {
            before.driver: partial(before.trace, {old.name for old, _ in pairs}),
            after.driver: partial(after.trace, {new.name for _, new in pairs}),
        }
    )
    pairs = [p for p in pairs if p[0].name in before.inventory and p[1].name in after.inventory]
    if not pairs:
        if reason := before.trace_failure or after.trace_failure:
            yield f"The kernels that ran could not be recorded: {reason}"
        return
    worst = _worst_of_each(pairs)
    if counters and after.driver.profiling_command({new.name for _, new in worst}):
        try:
            # Most of ncu's time is its start. The programs take turns on the card.
            with ThreadPoolExecutor() as beside:
                of_first = beside.submit(first.add_counters, {old.name for old, _ in worst})
                second.add_counters({new.name for _, new in worst})
            of_first.result()
        except WarpgaugeError as error:
            yield f"For hardware counters such as bank conflicts, {error}."
    try:
        yield from _examine(pairs, (first, second))
    except WarpgaugeError as error:
        yield f"The machine code was not compared: {error}"


def _worst_of_each(pairs: list[Pair]) -> list[Pair]:
    """One for each benchmark, whose configurations mostly share their cause."""
    worst: dict[str, Pair] = {}
    for pair in pairs:
        worst.setdefault(pair[1].benchmark, pair)
    return list(worst.values())[:_MOST_PROFILED]


def _examine(pairs: list[Pair], sides: Sequence[_Side]) -> list[str]:
    if not any(
        any(each.scratch.glob("*.cubin")) or each.recording.driver.code_files for each in sides
    ):
        return []
    require_tools()
    # These need the extra's packages.
    from warpgauge.explain.loaded_code import LoadedCode
    from warpgauge.explain.machine_code import Side, examine

    after = sides[1].recording
    card = after.results().context.get("gpu") or {}
    capability = capability_of(card.get("compute_capability", "0"))
    old, new = (
        Side(each.recording.inventory, code, each.profile, each.cubins)
        for each in sides
        for code in [LoadedCode(each.scratch, each.recording.driver.code_files, capability)]
    )
    return examine([(a.name, b.name) for a, b in pairs], old, new, after.driver.command.settings)


def _keep(sides: Sequence[_Side], out_dir: Path) -> Iterator[str]:
    settings = sides[1].recording.driver.command.settings
    files = [[*each.cubins, *each.scratch.glob(_REPORT)] for each in sides]
    kept = [
        copy
        for side, its_files in zip(SIDES, files, strict=True)
        for copy in keep_evidence(out_dir, side, its_files, settings)
    ]
    kinds = {".cubin": "the cubins that differ", ".ncu-rep": "Nsight Compute's reports"}
    if what := [words for end, words in kinds.items() if any(e.suffix == end for e in kept)]:
        yield f"{out_dir / FOLDER} has {' and '.join(what)}."
    if withheld := sum(map(len, files)) - len(kept):
        yield (
            f"Not kept, because a setting's value is in them: {counted(withheld, 'file')} of "
            "machine code or counters."
        )
