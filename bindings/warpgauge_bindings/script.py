"""Makes a script a benchmark program, whose workers are forked after its imports."""

import faulthandler
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from warpgauge_bindings import _native, frameworks
from warpgauge_bindings.failures import Guard
from warpgauge_bindings.identity import describe_script, script_path
from warpgauge_bindings.registration import registered

_BROKEN = 3
_CUDA_STARTED = (
    "warpgauge: CUDA was started before main(), so workers cannot be forked, and {}. "
    "Make tensors, and call torch.cuda.is_available(), inside the benchmarks."
)

# A worker that starts afresh runs the script's own allocations, and those must vary too.
if _native.is_worker():
    with suppress(_native.NoGpuError):  # Measuring will report it.
        _native.shift_memory()


def main(argv: Sequence[str] | None = None) -> NoReturn:
    """Runs the registered benchmarks, with the flags and exit codes of a compiled program.

    `argv` replaces sys.argv[1:], for a script that has flags of its own.
    """
    flags = list(sys.argv[1:] if argv is None else argv)
    guard = Guard()
    _native.register([each._definition(guard, seeds=True) for each in registered])
    try:
        sys.exit(_serve_supervisor() if _native.is_worker() else _supervise(flags))
    finally:
        _native.register([])  # They hold Python objects, which cannot outlive the interpreter.


def _supervise(flags: list[str]) -> int:
    describe_script()
    forks = not _native.cuda_started()
    if forks:
        frameworks.prepare_to_fork()
        gc.freeze()  # Or else each worker's first collection copies every page.
    elif script_path():
        print(_CUDA_STARTED.format("each will run the script again"), file=sys.stderr)
    else:
        print(_CUDA_STARTED.format("this process measures"), file=sys.stderr)
        flags = ["--in-process", *flags]
    _flush()
    words = [os.fsencode(word) for word in (sys.argv[0], *flags)]
    return _native.run(words, _fork_worker if forks else None)


def _fork_worker() -> int:
    with warnings.catch_warnings():
        # Python warns of any other thread, and the frameworks' idle pools are such.
        warnings.simplefilter("ignore", DeprecationWarning)
        if child := os.fork():
            return child
    exit_code = _BROKEN
    try:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
        exit_code = _serve_supervisor()
    finally:
        os._exit(exit_code)


def _serve_supervisor() -> int:
    faulthandler.enable(2)  # A crash in an extension then shows the line that called it.
    with suppress(AttributeError):  # A worker may be killed, and its prints would be lost.
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    try:
        return _native.run([b"worker"], None)
    finally:
        _flush()


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
