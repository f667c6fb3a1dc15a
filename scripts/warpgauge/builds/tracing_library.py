"""Builds the tracing library for a job that has warpgauge's source alone, as the actions do."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warpgauge.drivers.tracer import LIBRARY, LIBRARY_VARIABLE, find_library
from warpgauge.errors import WarpgaugeError
from warpgauge.log import run_aloud

SOURCE = Path(__file__).parents[3]
_OPTIONS = ("-DWARPGAUGE_BUILD_SUITE=OFF", "-DWARPGAUGE_BUILD_LAUNCH=OFF")


@contextmanager
def tracing_library() -> Iterator[None]:
    """Within it, the library is found, unless it is neither installed nor can be built."""
    if find_library() or LIBRARY_VARIABLE in os.environ or not (SOURCE / "src/trace").is_dir():
        yield
        return
    with tempfile.TemporaryDirectory(prefix="warpgauge-") as folder:
        print(f"building {LIBRARY}", file=sys.stderr)
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        configure = ["cmake", "-S", str(SOURCE), "-B", folder, *_OPTIONS]
        if run_aloud(configure) or run_aloud(
            ["cmake", "--build", folder, jobs, "--target", "warpgauge_trace"]
        ):
            raise WarpgaugeError(f"a plain command needs {LIBRARY}, which does not build here")
        os.environ[LIBRARY_VARIABLE] = str(Path(folder, LIBRARY))
        try:
            yield
        finally:
            del os.environ[LIBRARY_VARIABLE]
