"""The names that the warpgauge package passes on."""

from warpgauge_bindings._native import NoGpuError
from warpgauge_bindings.case import Case, Returned
from warpgauge_bindings.pytest_fixture import GpuBenchmark
from warpgauge_bindings.registration import Benchmark, benchmark
from warpgauge_bindings.results import Results
from warpgauge_bindings.script import main
from warpgauge_bindings.timing import do_bench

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
