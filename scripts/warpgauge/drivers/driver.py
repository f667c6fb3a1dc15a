"""What a gate needs of a program, whatever its kind."""

import os
import re
from collections.abc import Callable, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from warpgauge import __version__
from warpgauge.drivers.command import Command
from warpgauge.formats.own import read_ours
from warpgauge.formats.schema import SCHEMA
from warpgauge.judge.findings import Comparison
from warpgauge.model.configuration import Configuration
from warpgauge.model.run import Run


class Output(NamedTuple):
    """One process's results, as a warpgauge result file and as that reads."""

    file_name: str
    document: dict[str, Any]
    run: Run
    # Which of the gate's cards it ran on, counted from 0.
    lane: int = 0

    @classmethod
    def of(cls, parts: Mapping[str, Any], command: Command) -> "Output":
        """Of rows and a context that we made, for a program that writes no such file."""
        context = parts["context"] | {
            "warpgauge_schema": SCHEMA,
            "warpgauge_version": __version__,
            "date": datetime.now().astimezone().isoformat(timespec="seconds"),
            "host_name": os.uname().nodename,
        }
        document = command.settings.hidden_in_results({**parts, "context": context})
        stem = re.sub(r"[^a-z0-9]+", "-", (context.get("gpu_name") or "cpu").lower()).strip("-")
        return cls(f"{stem}.json", document, read_ours(document, Path(command.name)))


class Driver(Protocol):
    """Names are those of `Run.configurations`, and None is the user's whole selection."""

    command: Command

    @property
    def can_trace(self) -> bool: ...

    @property
    def code_files(self) -> list[Path]:
        """The files that are known to hold its kernels."""

    def measure(self, names: Set[str] | None) -> list[Output]:
        """Times each once. It may take several processes, and time others too."""

    def trace(self, names: Set[str] | None) -> list[Output]:
        """Records what each launches. The times are not for judging."""

    def profiling_command(self, names: Set[str]) -> list[str]:
        """It launches each once. Empty if it cannot be profiled."""

    def leave_out(self, names: Set[str]) -> None:
        """Narrows the selection, before anything is measured."""

    def stop(self) -> None:
        """Ends what it is running, from any thread, and starts nothing more."""


class Again(NamedTuple):
    """A gate of less than the whole."""

    baseline: Command
    candidate: Command
    flags: Sequence[str]


class Drivers(NamedTuple):
    """The two sides of a gate, which have agreed on what to measure and how."""

    baseline: Driver
    candidate: Driver
    # Adds what the reader should know of the programs.
    annotate: Callable[[Comparison], None]
    # What gates these configurations again. None if only the whole gate does.
    again: Callable[[Sequence[Configuration]], Again] | None = None


def at_once(jobs: Mapping[Driver, Callable[[], object]]) -> None:
    """So that one program starts up while the other has its turn on the card."""
    with ThreadPoolExecutor(len(jobs)) as executor:
        try:
            list(executor.map(lambda job: job(), jobs.values()))
        except BaseException:
            for driver in jobs:
                driver.stop()
            raise
