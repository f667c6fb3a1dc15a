"""Times a whole `warpgauge` command, from the start of Python to its exit."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

from warpgauge.errors import ExitCode, WarpgaugeError


@dataclass
class Timing:
    exit_code: int
    seconds: float
    cpu_seconds: float
    # Of its largest process.
    peak_bytes: int


def time_command(arguments: list[str], variables: dict[str, str] | None = None) -> Timing:
    """Raises unless the command reaches a verdict of passed or regression."""
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        command = [sys.executable, "-m", "warpgauge", *arguments]
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | (variables or {})
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        code = process.returncode = os.waitstatus_to_exitcode(status)
        if code not in (ExitCode.PASSED, ExitCode.REGRESSION):
            output.seek(0)
            last_line = output.read().decode(errors="replace").strip().rpartition("\n")[2]
            exit_code = ExitCode.NO_GPU if code == ExitCode.NO_GPU else ExitCode.BROKEN
            raise WarpgaugeError(f"{arguments[0]} exited with {code}: {last_line}", exit_code)
    return Timing(code, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
