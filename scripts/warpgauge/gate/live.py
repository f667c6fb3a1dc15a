"""Runs a gate on real binaries against the real clock, and keeps both sides' results."""

import signal
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warpgauge.compare import Comparison, Options, student
from warpgauge.compare.schedule import Schedule
from warpgauge.errors import WarpgaugeError
from warpgauge.gate.binary import Binary
from warpgauge.gate.recording import Recording
from warpgauge.gate.rounds import run_rounds
from warpgauge.gate.sharding import baseline_share
from warpgauge.gate.timers import Timers
from warpgauge.text import counted


def run_gate(
    baseline: Binary, candidate: Binary, options: Options, budget_s: float | None, out_dir: Path
) -> Comparison:
    started = time.monotonic()
    timers = Timers(baseline, candidate)
    # SciPy loads while the first processes run.
    threading.Thread(target=student.load).start()
    share = baseline_share(baseline, candidate) if candidate.flags.shard else None
    before, after = Recording(baseline, timers, share), Recording(candidate, timers)
    recordings = {out_dir / "baseline": before, out_dir / "candidate": after}
    for directory in recordings:
        _prepare(directory)

    def elapsed_s() -> float:
        return time.monotonic() - started

    def report_round(rounds: int, unsettled: int) -> None:
        print(f"round {rounds}: {unsettled:,} unsettled after {elapsed_s():.1f} s", file=sys.stderr)

    schedule = Schedule(uuid.uuid4().hex)
    try:
        with _signals_as_interrupt():
            outcome = run_rounds(
                before.measure, after.measure, options, schedule, budget_s, elapsed_s, report_round
            )
    except (KeyboardInterrupt, WarpgaugeError):
        for directory, recording in recordings.items():
            recording.save(directory, schedule.as_context() | {"completed": False})
        raise
    if share:
        before.pose_as_shard_of(after)
    context = outcome.schedule.as_context() | {"processes": outcome.rounds}
    kept = [recording.save(directory, context) for directory, recording in recordings.items()]

    comparison = outcome.comparison
    comparison.notes += timers.notes()
    comparison.notes.append(
        f"Measured {counted(outcome.rounds, 'round')} in {elapsed_s():.1f} s. "
        f"The results are in {kept[0]} and {kept[1]}."
    )
    if outcome.unsettled:
        comparison.notes.append(
            f"Measuring ended with {counted(outcome.unsettled, 'configuration')} near the "
            "threshold or the noise; a larger --budget narrows the intervals."
        )
    return comparison


def _prepare(directory: Path) -> None:
    """Fails before any GPU time is spent."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WarpgaugeError(f"{directory}: cannot create: {error.strerror}") from error


@contextmanager
def _signals_as_interrupt() -> Iterator[None]:
    """A cancelled CI job or a closed terminal stops the binary and keeps the results, like Ctrl-C.

    A signal that is ignored, as under nohup, stays ignored.
    """
    previous = {
        number: signal.signal(number, signal.default_int_handler)
        for number in (signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) is not signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
