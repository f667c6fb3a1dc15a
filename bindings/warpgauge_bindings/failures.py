"""Turns what a benchmark's Python code raises into a skipped or a failed configuration."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

from warpgauge_bindings import _native

_P = ParamSpec("_P")
_T = TypeVar("_T")

# By name, so that no framework is imported: Triton's, and then PyTorch's and CuPy's.
_CANNOT_LAUNCH = "OutOfResources"
_NO_ROOM = "OutOfMemoryError"


class Guard:
    """Stands between the harness and the user's code."""

    def __init__(self, keeps_errors: bool = False) -> None:
        """A kept error can be raised again, but its traceback holds on to the body's arrays."""
        self._keeps_errors = keeps_errors
        self.error: BaseException | None = None
        self.interrupted = False

    def around(self, function: Callable[_P, _T]) -> Callable[_P, _T]:
        def guarded(*args: _P.args, **kwargs: _P.kwargs) -> _T:
            if self.interrupted:
                raise _native.Skip("interrupted")
            try:
                return function(*args, **kwargs)
            except (_native.Skip, _native.Failure):
                raise
            except BaseException as error:
                self.interrupted = isinstance(error, KeyboardInterrupt)
                self.error = error if self._keeps_errors else None
                raise _for_harness(error) from None

        return guarded


def _for_harness(error: BaseException) -> BaseException:
    first_line = "".join(str(error).strip().splitlines()[:1])
    if type(error).__name__ == _CANNOT_LAUNCH:
        return _native.Skip(f"cannot launch: {first_line}")
    if type(error).__name__ == _NO_ROOM or isinstance(error, MemoryError):
        return _native.NoRoom(f"does not fit in memory: {first_line}")
    report = traceback.TracebackException.from_exception(error)
    own = Path(__file__).parent
    report.stack[:] = [frame for frame in report.stack if Path(frame.filename).parent != own]
    summary = f"{type(error).__name__}: {first_line}".removesuffix(": ")
    text = f"{summary}\n{''.join(report.format())}".rstrip()
    return _native.Failure(text.encode(errors="backslashreplace").decode())
