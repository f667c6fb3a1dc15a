"""Runs a gate on real programs against the real clock, and keeps both sides' results."""

import importlib
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NoReturn, Protocol

from warpgauge.drivers.card import driver_kept_open
from warpgauge.drivers.choosing import Driving
from warpgauge.drivers.command import Command
from warpgauge.drivers.driver import Drivers
from warpgauge.gate.changes import Changes
from warpgauge.gate.kept_files import SIDES, KeptFiles
from warpgauge.gate.phases import Phases
from warpgauge.gate.recording import Recording
from warpgauge.gate.rounds import Policy, run_rounds
from warpgauge.judge import student
from warpgauge.judge.findings import Comparison, Options, Verdict
from warpgauge.memory import collector_slowed
from warpgauge.text import counted

# A log hears of the progress after this long, and then each time that the wait has tripled.
_FIRST_LOGGED_PROGRESS_S = 60
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# Hears the verdicts and the two sides while the programs can still be run.
Afterwards = Callable[[Comparison, Recording, Recording], None]


class BareGate(Protocol):
    """A gate whose options and policy are chosen. Only if it `explains` does it look for causes."""

    def __call__(
        self, baseline: Command, candidate: Command, driving: Driving, out_dir: Path, explains: bool
    ) -> tuple[Comparison, Drivers]: ...


def run_gate(
    programs: AbstractContextManager[Drivers],
    options: Options,
    policy: Policy,
    out_dir: Path,
    afterwards: Afterwards,
    later_imports: Sequence[str] = (),
) -> tuple[Comparison, Drivers]:
    """Starting the programs is outside the budget, since a script's imports can take longer."""
    phases = Phases("preparing")
    with signals_as_interrupt(), collector_slowed(), driver_kept_open(), programs as drivers:
        gate = _Gate(drivers, out_dir, phases)
        # Only now, since it holds the interpreter's lock, for which each small step would wait.
        threading.Thread(target=_import_while_measuring, args=[later_imports]).start()
        try:
            phases.turn_to("judging")
            comparison, rounds = gate.measure(options, policy)
            phases.turn_to("causes")
            drivers.annotate(comparison)
            afterwards(comparison, *gate.sides)
        except BaseException:
            gate.save({"completed": False}, is_complete=False)
            raise
        _ignore_interrupts()
        kept = gate.save({"processes": rounds, "gate_seconds": phases.seconds()})
    comparison.notes[0] += f" The results are in {kept[0]} and {kept[1]}."
    return comparison, drivers


class _Gate:
    def __init__(self, drivers: Drivers, out_dir: Path, phases: Phases) -> None:
        gate_id = uuid.uuid4().hex
        self.sides = (
            Recording(drivers.baseline, gate_id, phases),
            Recording(drivers.candidate, gate_id, phases),
        )
        self._phases = phases
        inputs = drivers.baseline.command.files + drivers.candidate.command.files
        self.files = KeptFiles(out_dir, gate_id, inputs)

    def measure(self, options: Options, policy: Policy) -> tuple[Comparison, int]:
        """The verdicts, whose first note tells of the effort, and the number of rounds."""
        started = time.monotonic()

        def elapsed_s() -> float:
            return time.monotonic() - started

        progress, changes = _Progress(), Changes(*self.sides, self._phases)
        if policy.changed_only:
            changes.skip_untouched_workloads()
        outcome = run_rounds(
            *self.sides,
            options,
            policy,
            elapsed_s,
            changes.untouched,
            lambda rounds, unsettled: progress.show(rounds, unsettled, elapsed_s()),
        )
        progress.clear()
        effort = f"Measured {counted(outcome.rounds, 'round')} in {elapsed_s():.1f} s."
        if outcome.unsettled and Verdict.INCONCLUSIVE in outcome.comparison.gated_verdicts:
            effort += " A larger --budget may decide what is inconclusive."
        outcome.comparison.notes[:0] = [effort, *changes.notes]
        return outcome.comparison, outcome.rounds

    def save(self, context: dict[str, Any], is_complete: bool = True) -> list[Path]:
        """Returns each side's file, or its folder if it has several."""
        before, after = self.sides
        shards = {}
        for lane in before.lanes.keys() & after.lanes.keys():
            # The baseline ran the candidate's shard, so all shards' files compare as one run.
            if (run := after.lanes[lane].run()).shard and run.shard.total > 1:
                before.lanes[lane].file_name = after.lanes[lane].file_name
                shards[lane] = {"shard": run.context["shard"]}
        names = {rows.file_name for side in self.sides for rows in side.lanes.values()}
        if not is_complete:
            self.files.set_aside_complete(names)
        kept: list[Path] = []
        for folder, side in zip(SIDES, self.sides, strict=True):
            paths = {at: self.files.path(folder, rows.file_name) for at, rows in side.lanes.items()}
            for lane, path in paths.items():
                side.save(lane, path, context | shards.get(lane, {}))
            kept += {path if len(paths) == 1 else path.parent for path in paths.values()}
        if is_complete:
            self.files.remove_superseded(names)
        return kept


def _import_while_measuring(modules: Sequence[str]) -> None:
    student.load()
    for module in modules:
        importlib.import_module(module)


class _Progress:
    """One line that a terminal overwrites, or a few lines in a log."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._next_logged_s: float = _FIRST_LOGGED_PROGRESS_S

    def show(self, rounds: int, unsettled: int, elapsed_s: float) -> None:
        text = f"round {rounds}: {unsettled:,} unsettled after {elapsed_s:.1f} s"
        if self._is_terminal:
            print(f"\033[K{text}", end="\r", file=sys.stderr)
        elif elapsed_s >= self._next_logged_s:
            print(text, file=sys.stderr)
            self._next_logged_s = 3 * elapsed_s

    def clear(self) -> None:
        if self._is_terminal:
            print("\033[K", end="", file=sys.stderr)


def _ignore_interrupts() -> None:
    for number in _INTERRUPTS:
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def signals_as_interrupt() -> Iterator[None]:
    """A cancelled CI job or a closed terminal stops the binary and keeps the results, like Ctrl-C.

    Signals after the first are ignored, so that saving can finish. So is SIGHUP under nohup.
    """

    def interrupt(*_: object) -> NoReturn:
        _ignore_interrupts()
        raise KeyboardInterrupt

    previous = {
        number: handler
        for number in _INTERRUPTS
        if (handler := signal.getsignal(number)) is not signal.SIG_IGN
    }
    for number in previous:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
