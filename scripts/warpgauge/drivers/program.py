"""Runs a command and waits for it: never in silence, never for ever, and keeping little of it."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from warpgauge.drivers.command import Command
from warpgauge.drivers.resident import SOCKET_VARIABLE, Resident
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.text import printable

# Generous, since a process may wait for its turn on a shared card.
DEFAULT_TIMEOUT_S = 3600.0
# A wait is mentioned from this long, and each time that it is this many times the longest so far.
_NOTABLE_WAIT_S, _NOTABLE_FACTOR = 10.0, 3
_STOP_WAIT_S = 5
_GROUP_POLLS, _POLL_S = 100, 0.01
_TAIL_BYTES = 2**16
_QUOTED_LINES, _QUOTED_CHARACTERS = 3, 600


class TimedOutError(WarpgaugeError):
    """The program was stopped, and cannot be run again."""


class Ended(NamedTuple):
    status: int
    # The end of its error output, without the values of its settings.
    said: str
    # Its standard output, where that was asked for.
    output: str

    def failure(
        self, command: Command, without_status: str = "", code: ExitCode = ExitCode.BROKEN
    ) -> WarpgaugeError:
        """`without_status` says what is wrong if it exited with 0."""
        what = f"exited with {self.status}" if self.status else without_status
        if self.status < 0:
            what = f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        lines = [line for line in self.said.strip().splitlines() if line.strip()]
        quoted = " / ".join(lines[-_QUOTED_LINES:])[-_QUOTED_CHARACTERS:]
        return WarpgaugeError(f"{command.subject} {what}" + f": {quoted}" * bool(quoted), code)


def _scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="warpgauge-")


class Program:
    """Close it, to end a program that stayed."""

    def __init__(self, command: Command, timeout_s: float = DEFAULT_TIMEOUT_S) -> None:
        self.command = command
        self.resident: Resident | None = None
        self._timeout_s = timeout_s
        self._longest_s = 0.0
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = self._has_group = False
        self._until_closed = ExitStack()
        # A resident's output files stay the same, since its next worker has them open already.
        self._resident_folder = ""

    def invite_to_stay(self, flags: list[str]) -> None:
        """A benchmark becomes resident, and keeps `flags`. They end any other program at once."""
        with _scratch_folder() as directory, socket.socket(socket.AF_UNIX) as listener:
            address = str(Path(directory, "gate"))
            try:
                listener.bind(address)
            except OSError:
                return  # A socket's path is limited to about 100 characters.
            listener.listen()
            with self._watched():
                unread = subprocess.DEVNULL
                process = self._start(flags, unread, unread, **{SOCKET_VARIABLE: address})
                self.resident = Resident.wait_for(listener, process)
        if self.resident:
            self._resident_folder = self._until_closed.enter_context(_scratch_folder())

    def run(
        self, flags: list[str], wants_output: bool = False, quotes_output: bool = False
    ) -> Ended:
        """With `quotes_output`, its standard output counts as error output."""
        with self.started(flags, wants_output, quotes_output) as wait:
            return wait()

    @contextmanager
    def started(
        self,
        flags: list[str],
        wants_output: bool = False,
        quotes_output: bool = False,
        with_children: bool = False,
    ) -> Iterator[Callable[[], Ended]]:
        """Gives the function that waits for it, from whose call the time limit counts.

        `with_children` is for a plain command. It gets a process group, all of which is ended
        afterwards, and its standard output is quoted if it fails without any other.
        """
        # Not pipes: reading one can miss a signal, and waits for the program's own children.
        with (
            nullcontext(self._resident_folder) if self.resident else _scratch_folder() as directory
        ):
            stdout = (
                Path(directory, "stdout") if wants_output or with_children else Path(os.devnull)
            )
            stderr = Path(directory, "stderr")
            self._has_group = with_children
            with stdout.open("wb") as output, stderr.open("wb") as errors:
                if self.resident:
                    status = partial(self.resident.run, flags, stdout, stderr)
                else:
                    status = partial(
                        self._start(flags, errors if quotes_output else output, errors).wait
                    )

            def wait() -> Ended:
                with self._watched():
                    code = status()
                # Many programs print their errors with printf.
                said = self._tail(stderr) or (self._tail(stdout) if code and with_children else "")
                return Ended(code, said, os.fsdecode(stdout.read_bytes()) if wants_output else "")

            try:
                yield wait
            finally:
                if with_children or not (self.resident or self.has_ended):
                    self.stop()

    @property
    def has_ended(self) -> bool:
        return not self._process or self._process.poll() is not None

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
        if process := self._process:
            send = partial(os.killpg, process.pid) if self._has_group else process.send_signal
            with suppress(ProcessLookupError):
                send(signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_STOP_WAIT_S)
                send(signal.SIGKILL)
                # Its children may hold a port that the next run needs. This ends with the last.
                for _ in range(_GROUP_POLLS * self._has_group):
                    time.sleep(_POLL_S)
                    process.poll()
                    send(0)

    def close(self) -> None:
        if self.resident:
            self.resident.hang_up()
            with suppress(subprocess.TimeoutExpired):
                self.resident.process.wait(_STOP_WAIT_S)
        self.stop()
        self._until_closed.close()

    def _start(
        self, flags: list[str], stdout: IO[bytes] | int, stderr: IO[bytes] | int, **settings: str
    ) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_stopped:
                raise KeyboardInterrupt
            try:
                self._process = subprocess.Popen(
                    [*self.command.words, *flags],
                    cwd=self.command.directory,
                    env={**os.environ, **self.command.environment, **settings},
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=self._has_group,
                )
            except OSError as error:
                cause = f"cannot run: {error.strerror}"
                raise WarpgaugeError(f"{self.command.subject}: {cause}") from None
            return self._process

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """A thread keeps the time, since waiting with a time-out polls, and so wakes late."""
        ended, timed_out = threading.Event(), threading.Event()
        started = time.monotonic()

        def watch() -> None:
            next_s = max(_NOTABLE_WAIT_S, _NOTABLE_FACTOR * self._longest_s)
            while not ended.wait(min(next_s, self._timeout_s) - (time.monotonic() - started)):
                if next_s >= self._timeout_s:
                    timed_out.set()
                    return self.stop()
                name = printable(self.command.subject)
                print(f"still waiting for {name} after {next_s:.0f} s", file=sys.stderr)
                next_s *= _NOTABLE_FACTOR

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            ended.set()
        self._longest_s = max(self._longest_s, time.monotonic() - started)
        if timed_out.is_set():
            raise TimedOutError(
                f"{self.command.subject} did not end within {self._timeout_s:g} s, and was "
                "stopped; --process-timeout sets that limit",
                ExitCode.BROKEN,
            )

    def _tail(self, path: Path) -> str:
        with path.open("rb") as stream:
            start = stream.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
            text = self.command.settings.hidden_in(
                stream.read(_TAIL_BYTES).decode(errors="replace")
            )
        # The cut may have left a part of a secret.
        return text[len(text) // 2 :] if start else text
