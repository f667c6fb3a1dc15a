"""Runs any program with our library loaded into it, which records its work on the GPU.

src/trace/injected/folder.hpp describes the folder through which the two talk.
"""

import fcntl
import importlib.util
import os
import site
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from warpgauge.drivers.command import Command
from warpgauge.drivers.program import Program
from warpgauge.errors import ExitCode, WarpgaugeError
from warpgauge.formats.fields import FormatError
from warpgauge.formats.trace import Trace, joined, read_trace
from warpgauge.model.inventory import Operation
from warpgauge.text import some_of

LIBRARY = "libwarpgauge_trace.so"
LIBRARY_VARIABLE = "WARPGAUGE_TRACE_LIBRARY"
# For a child to end after its parent.
_STRAGGLER_WAIT_S = 10
_POLL_S = 0.01


def find_library() -> Path | None:
    if named := os.environ.get(LIBRARY_VARIABLE):
        return Path(named).absolute() if Path(named).is_file() else None
    places = (folder / LIBRARY for folder in _folders())
    return next((each for each in places if each.is_absolute() and each.is_file()), None)


def require_library() -> Path:
    if found := find_library():
        return found
    if os.environ.get(LIBRARY_VARIABLE):
        raise WarpgaugeError(f"{LIBRARY_VARIABLE} names no file")
    raise WarpgaugeError(
        f"tracing a program needs {LIBRARY}: run `pip install ./bindings` in warpgauge's "
        f"source, or build it with CMake and set {LIBRARY_VARIABLE}"
    )


def _folders() -> Iterator[Path]:
    """A checkout's own build, CMake's prefixes, the binding, and the usual places."""
    if (checkout := Path(__file__).parents[3]).joinpath("src/trace").is_dir():
        yield checkout / os.environ.get("WARPGAUGE_BUILD_DIR", "build")
    yield from _libraries_in(*os.environ.get("CMAKE_PREFIX_PATH", "").split(":"))
    if bindings := importlib.util.find_spec("warpgauge_bindings"):
        yield from (Path(each).absolute() for each in bindings.submodule_search_locations or ())
    yield from _libraries_in(sys.prefix, site.getuserbase(), "/usr/local")


def _libraries_in(*prefixes: str) -> list[Path]:
    return [Path(prefix, folder) for prefix in prefixes for folder in ("lib", "lib64")]


def operations_of(
    command: Command, flags: Sequence[str], timeout_s: float
) -> tuple[Operation, ...]:
    """All that one run asks of the GPU."""
    with ExitStack() as stack:
        return TracedRun(stack, command, flags, timeout_s).finish().whole.operations


class TracedRun:
    """It starts at once, and waits for `finish` before it uses the GPU. `stack` owns it."""

    def __init__(
        self,
        stack: ExitStack,
        command: Command,
        flags: Sequence[str],
        timeout_s: float,
        only_range: str | None = None,
    ) -> None:
        self._command, self._only_range = command, only_range
        scratch = tempfile.TemporaryDirectory(prefix="warpgauge-", ignore_cleanup_errors=True)
        self._folder = Path(stack.enter_context(scratch))
        self._turn = stack.enter_context((self._folder / "turn").open("wb"))
        fcntl.flock(self._turn, fcntl.LOCK_EX)
        self._started = time.time()
        self.program = Program(command.with_environment(**self._settings()), timeout_s)
        self._wait = stack.enter_context(self.program.started(list(flags), with_children=True))
        # Once it has finished: how long it took to need the GPU, and in how many
        # processes it used the GPU.
        self.start_up_s, self.processes = 0.0, 0

    def waits_within(self, seconds: float) -> bool:
        """Whether it comes to need the GPU, that long after its start at the latest."""
        while not (self._folder / "waiting").exists():
            if self.program.has_ended or time.time() > self._started + seconds:
                return False
            time.sleep(_POLL_S)
        return True

    def finish(self) -> Trace:
        """Raises WarpgaugeError unless it succeeds, and all of its kernels are recorded."""
        self._turn.write(b"go")
        self._turn.close()
        if (ended := self._wait()).status:
            raise ended.failure(self._command)
        try:
            traces = [read_trace(_once_written(each)) for each in self._folder.glob("trace-*")]
        except FormatError as error:
            raise self._error(f"could not be timed: {error}") from None
        trace = joined(traces, self._only_range is None) if traces else None
        if trace and trace.whole.launches:
            self.start_up_s = (self._folder / "waiting").stat().st_mtime - self._started
            self.processes = len(traces)
            return trace
        if not trace or self._only_range is None:
            raise self._error(
                "launched no CUDA kernel, so nothing was timed; if it wraps a benchmark, give --as"
            )
        names = some_of(list(trace.ranges), 8) or "none"
        raise self._error(
            f"launched no kernel in the NVTX range {self._only_range}; its other ranges: {names}"
        )

    def _settings(self) -> dict[str, str]:
        # LD_PRELOAD cannot hold a path with a space or a colon.
        library = self._folder / LIBRARY
        library.symlink_to(require_library())
        return {
            "CUDA_INJECTION64_PATH": str(library),
            "NVTX_INJECTION64_PATH": str(library),
            "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {library}".strip(),
            "WARPGAUGE_TRACE_DIR": str(self._folder),
            "WARPGAUGE_TRACE_RANGE": self._only_range or "",
        }

    def _error(self, what: str) -> WarpgaugeError:
        text = self._command.settings.hidden_in(what)
        return WarpgaugeError(f"{self._command.subject} {text}", ExitCode.BROKEN)


def _once_written(path: Path) -> bytes:
    with path.open("rb") as file:
        for _ in range(round(_STRAGGLER_WAIT_S / _POLL_S)):
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return file.read()
            time.sleep(_POLL_S)
    raise FormatError("it ended while one of its processes was still using the GPU")
