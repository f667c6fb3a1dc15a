"""The gate's end of a benchmark that stays alive, so that it starts only once.

src/runner/resident.hpp is the other end, and describes the messages.
"""

import json
import select
import socket
import struct
import subprocess
from pathlib import Path
from typing import Any

from warpgauge.drivers.shared_code import Loaded, note_shared
from warpgauge.judge.findings import Comparison
from warpgauge.settings import Settings

SOCKET_VARIABLE = "WARPGAUGE_GATE_SOCKET"
_POLL_S = 0.002
# Its process, user and group.
_PEER = struct.Struct("iII")


class Resident:
    def __init__(self, connection: socket.socket, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self._connection = connection
        self._lines = connection.makefile("rb")
        greeting = self._receive()
        self.is_script = "script" in greeting
        self.forks: bool = greeting.get("forks", True)
        self.script: str = greeting.get("script", "")
        # The files of the imported modules that no installer put there.
        self.sources: set[str] = set(greeting.get("sources", ()))

    @classmethod
    def wait_for(
        cls, listener: socket.socket, process: subprocess.Popen[bytes]
    ) -> "Resident | None":
        """None once the process has ended without staying."""
        while process.poll() is None:
            if select.select([listener], [], [], _POLL_S)[0]:
                resident = cls(listener.accept()[0], process)
                # A launcher that waits for it may hold a lock or a time limit that is meant for
                # one run. Only a script's imports are worth that risk.
                if resident.is_script or resident._pid() == process.pid:
                    return resident
                resident.hang_up()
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
        """The program then returns from its main()."""
        self._lines.close()
        self._connection.close()

    def _pid(self) -> int:
        pid: int = _PEER.unpack(
            self._connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _PEER.size)
        )[0]
        return pid

    def _receive(self) -> dict[str, Any]:
        message: dict[str, Any] = json.loads(self._lines.readline() or "{}")
        return message


def annotate(comparison: Comparison, old: Resident, new: Resident, settings: Settings) -> None:
    """Adds what a gate's reader should know of two scripts."""
    if not (old.is_script and new.is_script):
        return
    if not (old.forks and new.forks):
        comparison.notes.append(
            "A script starts CUDA before warpgauge.main(), so every round imported its modules "
            "again. For a quicker gate, make tensors inside the benchmarks."
        )
    before, after = (Loaded(Path(each.script).parent, each.sources) for each in (old, new))
    note_shared(comparison, before, after, settings)
