"""Times, judges and draws GPU kernels.

The command line is public, and so are the names in `__all__`. The modules are not.
"""

import importlib
import os
from typing import TYPE_CHECKING

__version__ = "0.3.0"
__all__ = [
    "Benchmark",
    "Case",
    "GpuBenchmark",
    "NoGpuError",
    "Results",
    "Returned",
    "benchmark",
    "do_bench",
    "main",
]

_NEEDS_BINDINGS = (
    "warpgauge.{} needs the package warpgauge-bindings, which is built with CUDA's nvcc. In a "
    "checkout of warpgauge, run: pip install ./bindings. Or give pip the repository: "
    'pip install "git+URL#subdirectory=bindings"'
)

if TYPE_CHECKING:
    from warpgauge_bindings.api import (
        Benchmark,
        Case,
        GpuBenchmark,
        NoGpuError,
        Results,
        Returned,
        benchmark,
        do_bench,
        main,
    )
else:

    def __getattr__(name: str) -> object:
        """The commands need no CUDA, so the harness loads on first use."""
        if name not in __all__:
            raise AttributeError(f"module 'warpgauge' has no attribute {name!r}")
        try:
            return getattr(importlib.import_module("warpgauge_bindings.api"), name)
        except ModuleNotFoundError as error:
            raise ImportError(_NEEDS_BINDINGS.format(name), name=error.name) from None

    # A benchmark's worker must load it before the script allocates anything, and a script that a
    # gate runs for its do_bench before it compiles anything.
    if "WARPGAUGE_CHANNEL" in os.environ or "WARPGAUGE_CALL_LOG" in os.environ:
        __getattr__("main")
