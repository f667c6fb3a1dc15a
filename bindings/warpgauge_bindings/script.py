"""Makes a script a benchmark program, whose workers are forked after its imports."""

import faulthandler
import gc
import itertools
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from warpgauge_bindings import _native, autotuning, compiling, frameworks
from warpgauge_bindings.failures import Guard
from warpgauge_bindings.identity import describe_script, script_path
from warpgauge_bindings.registration import registered

_BROKEN = 3
_forks = itertools.count()
_CUDA_STARTED = (
    "warpgauge: CUDA was started before main(), so workers cannot be forked, and {}. "
    "Make tensors, and ask for the GPU's properties, inside the benchmarks."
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
    if _started_cuda_needlessly() and {"--in-process", "--profile"}.isdisjoint(flags):
        _flush()
        os.execve(sys.executable, sys.orig_argv, os.environ | {compiling.NVML_CHECK: "1"})
    guard = Guard()
    _native.register([each._definition(guard, seeds=True) for each in registered])
    if not _native.is_worker():
        describe_script()
    compiling.preload()
    compiling.keep_graphs_apart()
    try:
        with autotuning.times_kept():
            sys.exit(_serve_supervisor() if _native.is_worker() else _supervise(flags))
    finally:
        _native.register([])  # They hold Python objects, which cannot outlive the interpreter.


def _started_cuda_needlessly() -> bool:
    """Many packages ask PyTorch for a GPU when they are imported. The script then starts anew."""
    torch = frameworks.torch()
    return bool(
        torch
        and compiling.NVML_CHECK not in os.environ
        and not (_native.is_worker() or torch.cuda.is_initialized())
        # Not where something else, such as IPython, runs the script and would be lost.
        and script_path()
        and sys.orig_argv[-len(sys.argv) :] == sys.argv
        and _native.cuda_started()
    )


def _supervise(flags: list[str]) -> int:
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
    is_first = next(_forks) == 0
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
        if not is_first:
            compiling.compile_without_pool()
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
