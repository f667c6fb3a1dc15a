"""Runs one process of a benchmark program, through its public flags and result file alone."""

import os
import re
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from warpgauge.drivers.command import Command
from warpgauge.drivers.flags import BinaryFlags
from warpgauge.drivers.resident import FIRST_FLAG, SOCKET_VARIABLE, Resident
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.reading import parse_runs, read_document
from warpgauge.model.run import Run

_QUOTED_LINES = 3
_STOP_WAIT_S = 5


class Binary:
    """A compiled benchmark, or a script that behaves as one. Close it to end a resident script."""

    def __init__(self, program: Path | Command, flags: BinaryFlags) -> None:
        self.command = Command.of_file(program) if isinstance(program, Path) else program
        self.path = Path(self.command.name)
        self.flags = flags
        self.resident: Resident | None = None
        self._offered: list[str] | None = None
        # A resident that measured in its own process would give every round the same one.
        self._may_stay = "--in-process" not in flags.common

    def close(self) -> None:
        if resident := self.resident:
            self.resident = None
            resident.hang_up()
            with suppress(subprocess.TimeoutExpired):
                resident.process.wait(_STOP_WAIT_S)
            _stop(resident.process)

    def run_once(self, flags: list[str]) -> tuple[str, dict[str, Any], Run]:
        """The result file's name, its content and its run. Failed rows are no error."""
        with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
            # A gate traces when it needs to, and not after each of its processes.
            own = ["--processes", "1", *["--no-kernels"] * self.offers("--no-kernels")]
            status, output, _ = self._execute(["--out-dir", directory, *own, *flags])
            files = list(Path(directory).glob("*.json"))
            if status == ExitCode.INTERRUPTED:
                raise KeyboardInterrupt
            if status not in (ExitCode.PASSED, ExitCode.BROKEN) or len(files) != 1:
                raise self._failure(status, output, len(files))
            try:
                document = self.command.settings.hidden_in_results(read_document(files[0]))
                runs = parse_runs(document, self.path)
            except WarpgaugeError as error:
                cause = self.command.settings.hidden_in(str(error))
                raise WarpgaugeError(f"the results of {self.path}: {cause}") from None
        if len(runs) != 1 or not runs[0].native:
            raise WarpgaugeError(f"{self.path}: not a warpgauge benchmark: no warpgauge_schema")
        return files[0].name, document, runs[0]

    def list_names(self, flags: list[str]) -> list[str]:
        """The run names that `flags` select."""
        status, errors, listing = self._execute(["--benchmark_list_tests", *flags])
        if status != ExitCode.PASSED:
            raise self._failure(status, errors, 0)
        return [os.fsdecode(line) for line in listing.splitlines()]

    def offers(self, flag: str) -> bool:
        """Whether its --help lists the flag."""
        if self._offered is None:
            status, _, text = self._execute(["--help"])
            self._offered = re.findall(r"--[\w-]+", os.fsdecode(text) * (status == ExitCode.PASSED))
        return flag in self._offered

    def _execute(self, flags: list[str]) -> tuple[int, str, bytes]:
        """The exit status, the error output and the standard output."""
        if self._may_stay:
            self._may_stay = False
            self._invite_to_stay()
        # Not pipes: reading one can miss a signal, and waits for the binary's own children.
        with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
            stdout, stderr = Path(directory, "stdout"), Path(directory, "stderr")
            with stdout.open("wb") as output, stderr.open("wb") as errors:
                if self.resident:
                    with _stopping_at_interrupt(self.resident.process):
                        status = self.resident.run(flags, stdout, stderr)
                else:
                    process = self._start(flags, output, errors)
                    with _stopping_at_interrupt(process):
                        status = process.wait()
            said = self.command.settings.hidden_in(stderr.read_text(errors="replace"))
            return status, said, stdout.read_bytes()

    def _invite_to_stay(self) -> None:
        """A script becomes resident. A compiled program lists its benchmarks, and ends."""
        with (
            tempfile.TemporaryDirectory(prefix="warpgauge-") as directory,
            socket.socket(socket.AF_UNIX) as listener,
        ):
            address = str(Path(directory, "gate"))
            try:
                listener.bind(address)
            except OSError:
                return  # A socket's path is limited to about 100 characters.
            listener.listen()
            unread = subprocess.DEVNULL
            process = self._start([FIRST_FLAG], unread, unread, **{SOCKET_VARIABLE: address})
            with _stopping_at_interrupt(process):
                self.resident = Resident.wait_for(listener, process)

    def _start(
        self, flags: list[str], stdout: IO[bytes] | int, stderr: IO[bytes] | int, **settings: str
    ) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                [*self.command.words, *flags],
                cwd=self.command.directory,
                env=os.environ | settings,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        except OSError as error:
            raise WarpgaugeError(f"{self.path}: cannot run: {error.strerror}") from error

    def _failure(self, status: int, output: str, files: int) -> WarpgaugeError:
        if status < 0:
            what = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        elif files > 1:
            what = f"wrote {files} result files, and a gate runs on one card"
        elif status == ExitCode.BROKEN:
            what = "measured nothing, so nothing was compared"
        else:
            what = f"exited with {status}" if status else "wrote no result file"
            if not status and any(word.endswith(".py") for word in self.command.words):
                what += " (a script must call warpgauge.main())"
        quoted = " / ".join(output.strip().splitlines()[-_QUOTED_LINES:])[-600:]
        passed_on = status in (ExitCode.USAGE, ExitCode.NO_GPU)
        return WarpgaugeError(
            f"{self.path} {what}" + (f": {quoted}" if quoted else ""),
            ExitCode(status) if passed_on else ExitCode.BROKEN,
        )


@contextmanager
def _stopping_at_interrupt(process: subprocess.Popen[bytes]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        _stop(process)
        raise


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(_STOP_WAIT_S)
    except subprocess.TimeoutExpired:
        process.kill()
