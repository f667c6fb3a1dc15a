"""Runs a gate on real binaries against the real clock, and keeps both sides' results."""

import importlib
import signal
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from warpgauge.drivers.binary import Binary
from warpgauge.drivers.resident import notes_on
from warpgauge.drivers.sharding import baseline_share
from warpgauge.drivers.timers import Timers
from warpgauge.errors import WarpgaugeError
from warpgauge.explain.evidence import gather_evidence
from warpgauge.formats.loading import load_sides
from warpgauge.gate.card import driver_kept_open
from warpgauge.gate.changes import Changes
from warpgauge.gate.kept_files import SIDES, KeptFiles
from warpgauge.gate.recording import Recording, on_both
from warpgauge.gate.rounds import run_rounds
from warpgauge.judge import student
from warpgauge.judge.comparison import compare
from warpgauge.judge.findings import Comparison, Options, Verdict
from warpgauge.judge.schedule import Schedule
from warpgauge.text import counted

# A log hears of the progress after this long, and then each time that the wait has tripled.
_FIRST_LOGGED_PROGRESS_S = 60
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclass(frozen=True)
class Effort:
    """What a gate spends its time on."""

    budget_s: float | None = None
    changed_only: bool = False
    counters: bool = True


def run_gate(
    baseline: Binary, candidate: Binary, options: Options, effort: Effort, out_dir: Path
) -> Comparison:
    if effort.changed_only and candidate.flags.shard:
        raise WarpgaugeError("--changed-only and --shard both select configurations: give one")
    threading.Thread(target=_import_while_measuring).start()
    try:
        with driver_kept_open():
            # Both at once, and outside the budget: a script's imports can take longer than that.
            on_both(lambda each: each.offers("--timer"), (baseline, candidate))
            return _run_gate(baseline, candidate, options, effort, out_dir)
    finally:
        on_both(Binary.close, (baseline, candidate))


def _run_gate(
    baseline: Binary, candidate: Binary, options: Options, effort: Effort, out_dir: Path
) -> Comparison:
    started = time.monotonic()
    timers = Timers(baseline, candidate)
    share = baseline_share(baseline, candidate) if candidate.flags.shard else None
    before, after = Recording(baseline, timers, share), Recording(candidate, timers)
    schedule = Schedule(uuid.uuid4().hex)
    files = KeptFiles(out_dir, schedule.gate_id, baseline.command.files + candidate.command.files)

    def save(context: dict[str, Any]) -> list[Path]:
        return [
            recording.save(files.path(side, recording.file_name), context)
            for side, recording in zip(SIDES, (before, after), strict=True)
            if recording.file_name
        ]

    def elapsed_s() -> float:
        return time.monotonic() - started

    progress, changes = _Progress(), Changes(before, after)
    with _signals_as_interrupt():
        try:
            if effort.changed_only:
                changes.skip_untouched_workloads()
            outcome = run_rounds(
                before.measure,
                after.measure,
                options,
                schedule,
                effort.budget_s,
                elapsed_s,
                lambda rounds, unsettled: progress.show(rounds, unsettled, elapsed_s()),
                changes.untouched,
            )
            measuring_s = elapsed_s()
            notes = gather_evidence(outcome.comparison, before, after, effort.counters)
            if share:
                before.pose_as_shard_of(after)
        except BaseException:
            files.set_aside_complete({before.file_name, after.file_name} - {""})
            save(schedule.as_context() | {"completed": False})
            raise
        _ignore_interrupts()
        kept = save(outcome.schedule.as_context() | {"processes": outcome.rounds})
    progress.clear()

    comparison = outcome.comparison
    if before.inventory and after.inventory:
        _take_causes(comparison, compare(*load_sides(kept[0], kept[1]), options))
    measured = f"Measured {counted(outcome.rounds, 'round')} in {measuring_s:.1f} s."
    if outcome.schedule.overtime_look:
        measured += " It went beyond the budget, because something looked slower."
    if outcome.unsettled and Verdict.INCONCLUSIVE in comparison.gated_verdicts:
        measured += " A larger --budget may decide what is inconclusive."
    measured += f" The results are in {kept[0]} and {kept[1]}."
    comparison.notes[:0] = [measured, *changes.notes]
    settings = baseline.command.settings | candidate.command.settings
    on_scripts = map(settings.hidden_in, notes_on(baseline.resident, candidate.resident))
    comparison.notes += [*timers.notes(), *on_scripts, *notes]
    return comparison


def _take_causes(comparison: Comparison, with_evidence: Comparison) -> None:
    """Nothing else is taken, so the evidence cannot change a verdict."""
    by_name = {each.name: each.causes for each in with_evidence.verdicts}
    for verdict in comparison.verdicts:
        verdict.causes = by_name.get(verdict.name, verdict.causes)
    by_curve = {(each.kind, each.workload): each.causes for each in with_evidence.curves}
    for finding in comparison.curves:
        finding.causes = by_curve.get((finding.kind, finding.workload), finding.causes)


def _import_while_measuring() -> None:
    student.load()
    importlib.import_module("rich.table")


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
def _signals_as_interrupt() -> Iterator[None]:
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
