"""The gate's end of a Python benchmark that stays alive, so that it imports its modules once.

bindings/warpgauge_bindings/serving.py is the other end, and describes the messages.
"""

import json
import select
import socket
import subprocess
from pathlib import Path
from typing import Any

from warpgauge.text import some_of

SOCKET_VARIABLE = "WARPGAUGE_GATE_SOCKET"
# It ends a compiled program at once. Unlike --help, a script's own parser passes it on.
FIRST_FLAG = "--benchmark_list_tests"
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


def notes_on(baseline: Resident | None, candidate: Resident | None) -> list[str]:
    """What a gate's reader should know of two scripts."""
    if not (baseline and candidate):
        return []
    notes = []
    if not (baseline.forks and candidate.forks):
        notes.append(
            "A script starts CUDA before warpgauge.main(), so every round imported its modules "
            "again. For a quicker gate, make tensors inside the benchmarks."
        )
    shared = sorted(baseline.sources & candidate.sources)
    if shared and Path(baseline.script).parent != Path(candidate.script).parent:
        notes.append(
            f"Both sides import the same {some_of(shared)}, so no change there was compared. "
            "If it is the project's, give each side a PYTHONPATH or an environment of its own."
        )
    return notes
