"""The gate's end of a Python benchmark that stays alive, so that it imports its modules once.

bindings/warpgauge_bindings/serving.py is the other end, and describes the messages.
"""

import json
import select
import socket
import subprocess
from pathlib import Path
from typing import Any

from warpgauge.judge.findings import Comparison
from warpgauge.settings import Settings
from warpgauge.text import some_of

SOCKET_VARIABLE = "WARPGAUGE_GATE_SOCKET"
_POLL_S = 0.002


class Resident:
    def __init__(self, connection: socket.socket, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self._connection = connection
        self._lines = connection.makefile("rb")
        greeting = self._receive()
        self.forks: bool = greeting.get("forks", True)
        self.script: str = greeting.get("script", "")
        # The files of the imported modules that no installer put there.
        self.sources: set[str] = set(greeting.get("sources", ()))

    @classmethod
    def wait_for(
        cls, listener: socket.socket, process: subprocess.Popen[bytes]
    ) -> "Resident | None":
        """None once the process has ended without connecting, as a compiled program does."""
        while process.poll() is None:
            if select.select([listener], [], [], _POLL_S)[0]:
                return cls(listener.accept()[0], process)
        return None

    def run(self, flags: list[str], stdout: Path, stderr: Path) -> int:
        """The exit status, which is the process's own if it died."""
        request = {"flags": flags, "stdout": str(stdout), "stderr": str(stderr)}
        try:
            self._connection.sendall(json.dumps(request).encode() + b"\n")
            status: int = self._receive()["exit_code"]
        except (OSError, KeyError):
            return self.process.wait()
        return status

    def hang_up(self) -> None:
        """The script then returns from its main()."""
        self._lines.close()
        self._connection.close()

    def _receive(self) -> dict[str, Any]:
        message: dict[str, Any] = json.loads(self._lines.readline() or "{}")
        return message


def annotate(comparison: Comparison, old: Resident, new: Resident, settings: Settings) -> None:
    """Adds what a gate's reader should know of two scripts."""
    if not (old.forks and new.forks):
        comparison.notes.append(
            "A script starts CUDA before warpgauge.main(), so every round imported its modules "
            "again. For a quicker gate, make tensors inside the benchmarks."
        )
    folders = [Path(each.script).parent for each in (old, new)]
    shared = sorted(old.sources & new.sources)
    if not shared or folders[0] == folders[1]:
        return
    trees = list(map(_checkout, folders))
    trees = folders if trees[0] == trees[1] else trees
    # A module in just one side's tree is the project's, and the other side should have its own.
    own = [file for file in shared if sum(map(Path(file).is_relative_to, trees)) == 1]
    names = some_of([Path(file).name for file in own or shared])
    comparison.caveats.append(settings.hidden_in(f"both sides import the same {names}"))
    (comparison.problems if own else comparison.notes).append(
        settings.hidden_in(
            f"Both sides import the same {some_of(own or shared)}, so no change there was "
            "compared. If it is the project's, give each side a PYTHONPATH or an environment of "
            "its own."
        )
    )


def _checkout(folder: Path) -> Path:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
