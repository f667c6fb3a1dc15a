"""What the drivers of other people's harnesses have in common: one program, and one run of it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from warpgauge.drivers.command import Command
from warpgauge.drivers.detection import Detected
from warpgauge.drivers.program import Ended, Program
from warpgauge.drivers.shared_code import Loaded
from warpgauge.errors import WarpgaugeError
from warpgauge.formats.converting import Row
from warpgauge.formats.reading import read_document


class Found(NamedTuple):
    """One process's results, as parts of our result file."""

    context: Mapping[str, Any]
    rows: list[Row]


class Tool(ABC):
    """Names are those of the rows that `run` has given."""

    # Flag -> why the user cannot give it.
    refused: Mapping[str, str] = {}

    def __init__(
        self,
        command: Command,
        detected: Detected,
        forwarded: Sequence[str],
        timeout_s: float,
        scratch: Path,
    ) -> None:
        """`scratch` is an empty folder of its own."""
        self.executable, self.scratch, self.timeout_s = detected.executable, scratch, timeout_s
        # Ours go between the program and the user's flags, so that those have the last word.
        later = range(detected.arguments_at or len(command.words), len(command.words))
        split = next((at for at in later if command.words[at].startswith("-")), later.stop)
        self.command = replace(command, words=command.words[:split])
        self.flags = [*command.words[split:], *forwarded]
        self.forwarded = list(forwarded)
        for flag in (word.partition("=")[0] for word in self.flags):
            if flag in self.refused:
                raise WarpgaugeError(f"{flag} cannot be passed on: {self.refused[flag]}")
        # The units to which its selection is narrowed, where other cards have the rest.
        self.share: Set[str] | None = None
        self.program = Program(self.started_as(self.command), timeout_s)
        self.loaded = Loaded.by(self.executable) if self.executable else None

    def started_as(self, command: Command) -> Command:
        return command

    @property
    def card_number(self) -> int | None:
        """Among the visible ones. None if the program is known to use none."""
        return 0

    @property
    def needs_card(self) -> bool:
        return False

    @property
    def asked_for(self) -> dict[str, bool]:
        """Whether it has each benchmark that the user's flags name."""
        return {}

    @abstractmethod
    def run(self, names: Set[str] | None) -> Found:
        """Times these, and perhaps others. None is the user's selection, and comes first."""

    def units(self) -> set[str]:
        """Names the parts of the user's selection that may run on different cards."""
        return {""}

    def once(self, name: str) -> list[str] | None:
        """The flags that run just this, one time, if any do."""
        return None

    def selecting(self, names: Iterable[str]) -> list[str]:
        """The flags with which a user gates these again."""
        return self.forwarded

    def offered_flags(self) -> set[str]:
        """Whatever its status, since a program's own parser may end --help with any."""
        return set(re.findall(r"--[\w-]+", self.program.run(["--help"], wants_output=True).output))

    def answer(self, flags: list[str]) -> str:
        ended = self.program.run(flags, wants_output=True)
        if ended.status:
            raise ended.failure(self.command)
        return ended.output

    def results_in(self, file: Path, ended: Ended) -> dict[str, Any]:
        """Removes the file, so that it cannot pass for the next run's."""
        try:
            if ended.status or not file.exists():
                raise ended.failure(self.command, "wrote no results; try --as command")
            try:
                return read_document(file) if file.stat().st_size else {}
            except WarpgaugeError as error:
                cause = str(error).removeprefix(f"{file}: ")
                raise ended.failure(self.command, f"wrote bad results ({cause})") from None
        finally:
            file.unlink(missing_ok=True)


WRITES_ITS_OWN = "the results are kept in warpgauge's --out-dir"
MEASURES_NOTHING = "it takes no times worth judging"
