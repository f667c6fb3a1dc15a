"""The names that the warpgauge package passes on."""

from warpgauge_bindings._native import NoGpuError
from warpgauge_bindings.case import Case, Returned
from warpgauge_bindings.pytest_fixture import GpuBenchmark
from warpgauge_bindings.registration import Benchmark, benchmark
from warpgauge_bindings.results import Results
from warpgauge_bindings.script import main
from warpgauge_bindings.timing import do_bench
from warpgauge_bindings.tuner_luck import steady_torch_compile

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

steady_torch_compile()
