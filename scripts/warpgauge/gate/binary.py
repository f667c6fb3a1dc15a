"""Runs one process of a benchmark binary, through its public flags and result file alone."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Any

from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.gate.flags import BinaryFlags
from warpgauge.results import Run
from warpgauge.results.reading import parse_runs, read_document

_QUOTED_LINES = 3
_STOP_WAIT_S = 5


class Binary:
    def __init__(self, path: Path, flags: BinaryFlags) -> None:
        self.path = path
        self.flags = flags
        self._offered: list[str] | None = None
        found = path if path.exists() else shutil.which(path)
        if not found:
            raise WarpgaugeError(f"{path}: no such file")
        self.executable = Path(found).absolute()
        if path.is_dir() or not os.access(self.executable, os.X_OK):
            raise WarpgaugeError(
                f"{path}: not an executable file; for result files, use warpgauge compare"
            )

    def run_once(self, flags: list[str]) -> tuple[str, dict[str, Any], Run]:
        """The result file's name, its content and its run. Failed rows are no error."""
        with tempfile.TemporaryDirectory(prefix="warpgauge-") as directory:
            # A gate traces when it needs to, and not after each of its processes.
            own = ["--processes", "1", *["--no-kernels"] * self.offers("--no-kernels")]
            status, output = self._execute(["--out-dir", directory, *own, *flags])
            files = list(Path(directory).glob("*.json"))
            if status == ExitCode.INTERRUPTED:
                raise KeyboardInterrupt
            if status not in (ExitCode.PASSED, ExitCode.BROKEN) or len(files) != 1:
                raise self._failure(status, output, len(files))
            try:
                document = read_document(files[0])
                runs = parse_runs(document, self.path)
            except WarpgaugeError as error:
                raise WarpgaugeError(f"the results of {self.path}: {error}") from error
        if len(runs) != 1 or not runs[0].native:
            raise WarpgaugeError(f"{self.path}: not a warpgauge benchmark: no warpgauge_schema")
        return files[0].name, document, runs[0]

    def list_names(self, flags: list[str]) -> list[str]:
        """The run names that `flags` select."""
        status, errors, listing = self._ask(["--benchmark_list_tests", *flags])
        if status != ExitCode.PASSED:
            raise self._failure(status, errors, 0)
        return [os.fsdecode(line) for line in listing.splitlines()]

    def offers(self, flag: str) -> bool:
        """Whether its --help lists the flag."""
        if self._offered is None:
            status, _, text = self._ask(["--help"])
            self._offered = re.findall(r"--[\w-]+", os.fsdecode(text) * (status == ExitCode.PASSED))
        return flag in self._offered

    def _ask(self, flags: list[str]) -> tuple[int, str, bytes]:
        """The exit status, the error output and the standard output."""
        with tempfile.TemporaryFile() as answer:
            status, errors = self._execute(flags, answer)
            answer.seek(0)
            return status, errors, answer.read()

    def _execute(
        self, flags: list[str], stdout: IO[bytes] | int = subprocess.DEVNULL
    ) -> tuple[int, str]:
        """The exit status and the error output."""
        # Not a pipe: reading one can miss a signal, and waits for the binary's own children.
        with tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    [str(self.executable), *flags],
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=errors,
                )
            except OSError as error:
                raise WarpgaugeError(f"{self.path}: cannot run: {error.strerror}") from error
            try:
                process.wait()
            except KeyboardInterrupt:
                _stop(process)
                raise
            errors.seek(0)
            return process.returncode, errors.read().decode(errors="replace")

    def _failure(self, status: int, output: str, files: int) -> WarpgaugeError:
        if status < 0:
            what = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        elif files > 1:
            what = f"wrote {files} result files, and a gate runs on one card"
        elif status == ExitCode.BROKEN:
            what = "measured nothing, so nothing was compared"
        else:
            what = f"exited with {status}" if status else "wrote no result file"
        quoted = " / ".join(output.strip().splitlines()[-_QUOTED_LINES:])[-600:]
        passed_on = status in (ExitCode.USAGE, ExitCode.NO_GPU)
        return WarpgaugeError(
            f"{self.path} {what}" + (f": {quoted}" if quoted else ""),
            ExitCode(status) if passed_on else ExitCode.BROKEN,
        )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(_STOP_WAIT_S)
    except subprocess.TimeoutExpired:
        process.kill()
