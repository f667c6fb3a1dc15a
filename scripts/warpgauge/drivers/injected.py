"""The driver for any command. It knows no flags, so each measurement is one whole run."""

import uuid
from collections.abc import Iterator, Sequence, Set
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from warpgauge.drivers.command import Command
from warpgauge.drivers.detection import detect
from warpgauge.drivers.driver import Drivers, Output
from warpgauge.drivers.shared_code import note_shared_libraries
from warpgauge.drivers.starting import Starter
from warpgauge.drivers.tracer import TracedRun, require_library
from warpgauge.formats.inventory import inventory_document
from warpgauge.formats.trace import Trace
from warpgauge.formats.trace_rows import TOOL, rows_of
from warpgauge.judge.findings import Comparison


class Injected:
    can_trace = True

    def __init__(
        self, command: Command, flags: Sequence[str], timeout_s: float, only_range: str | None
    ) -> None:
        self.command, self._only_range = command, only_range
        self.executable = detect(command).executable
        self.starter = Starter(
            lambda stack: TracedRun(stack, command, flags, timeout_s, only_range)
        )
        self._traces: list[Trace] = []

    def measure(self, names: Set[str] | None) -> list[Output]:
        self._traces.append(self.starter.next_trace())
        return [self._output(self._traces[-1])]

    def trace(self, names: Set[str] | None) -> list[Output]:
        """The typical one of its runs, all of which were traced.

        None asks what is unchanged. Nothing is known to be, since the host's code counts too.
        """
        ordered = sorted(self._traces, key=lambda each: each.whole.busy_ns)
        return [self._output(ordered[len(ordered) // 2])] if names else []

    @property
    def code_files(self) -> list[Path]:
        return self.executable.code_files if self.executable else []

    def profiling_command(self, names: Set[str]) -> list[str]:
        return []

    def leave_out(self, names: Set[str]) -> None:
        """A command runs whole."""

    def stop(self) -> None:
        self.starter.stop()

    def _output(self, trace: Trace) -> Output:
        process_id, rows = uuid.uuid4().hex, list(rows_of(trace, self._only_range))
        document = {
            "context": _context(trace),
            "benchmarks": [row | {"process_id": process_id} for row, _ in rows],
            "inventory": inventory_document({row["name"]: launched for row, launched in rows}),
        }
        return Output.of(document, self.command)


def _context(trace: Trace) -> dict[str, Any]:
    """Several cards work as one, so they share a file."""
    first = trace.cards[0]
    too_many = "it has too many names of NVTX ranges, so the later ones have no rows"
    return {
        "tool": TOOL,
        "gpu_name": " + ".join(dict.fromkeys(each.name for each in trace.cards)),
        "gpu_uuid": ",".join(each.uuid for each in trace.cards),
        "gpu": {
            "platform": "cuda",
            "compute_capability": first.compute_capability,
            "sm_count": first.sm_count,
        },
        "driver_version": trace.driver_version,
        "warnings": [too_many] * trace.has_too_many_names,
    }


@contextmanager
def traced_command(
    command: Command, flags: Sequence[str], timeout_s: float, only_range: str | None
) -> Iterator[Injected]:
    require_library()
    driver = Injected(command, flags, timeout_s, only_range)
    with closing(driver.starter):
        yield driver


@contextmanager
def traced_commands(
    baseline: Command,
    candidate: Command,
    flags: Sequence[str],
    timeout_s: float,
    only_range: str | None,
) -> Iterator[Drivers]:
    with (
        traced_command(baseline, flags, timeout_s, only_range) as old,
        traced_command(candidate, flags, timeout_s, only_range) as new,
    ):

        def annotate(comparison: Comparison) -> None:
            comparison.notes += [
                f"The runs of {each.command.name} were started one at a time. When several start "
                f"together, {each.starter.hindrance}."
                for each in (old, new)
                if each.starter.hindrance
            ]
            note_shared_libraries(comparison, old.executable, new.executable, candidate.settings)

        yield Drivers(old, new, annotate)
