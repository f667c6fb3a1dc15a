"""Stays alive for a gate, which would otherwise pay for the imports in every round.

The gate starts the script with --benchmark_list_tests, and names a Unix socket in
WARPGAUGE_GATE_SOCKET. Both sides write lines of JSON. The script greets with {"forks", "script",
"sources"}. The gate asks with {"flags", "stdout", "stderr"}, where the last two are files, and the
script answers with {"exit_code"}.
scripts/warpgauge/drivers/resident.py is the other end.
"""

import json
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from warpgauge_bindings.identity import own_sources, script_path


def serve_gate(run: Callable[[list[str]], int], flags: list[str], forks: bool) -> bool:
    """Returns when the gate has ended, or False at once if there is none.

    `flags` are the script's, and come before those of each request.
    """
    address = os.environ.pop("WARPGAUGE_GATE_SOCKET", None)
    # Measuring in this process would give every round the same one.
    if address is None or "--in-process" in flags:
        return False
    own = [flag for flag in flags if flag != "--benchmark_list_tests"]
    with socket.socket(socket.AF_UNIX) as gate:
        try:
            gate.connect(address)
        except OSError:
            return False  # A container passed the variable on, and not the folder.

        def say(**message: object) -> None:
            gate.sendall(json.dumps(message).encode() + b"\n")

        script = script_path()
        say(forks=forks, script=str(script.resolve()) if script else "", sources=own_sources())
        for line in gate.makefile("rb"):
            request = json.loads(line)
            with _redirected(1, request["stdout"]), _redirected(2, request["stderr"]):
                exit_code = run([*own, *request["flags"]])
            say(exit_code=exit_code)
    return True


@contextmanager
def _redirected(descriptor: int, file: str) -> Iterator[None]:
    with Path(file).open("wb") as target, os.fdopen(os.dup(descriptor), "wb") as original:
        os.dup2(target.fileno(), descriptor)
        try:
            yield
        finally:
            os.dup2(original.fileno(), descriptor)
