"""Reads warpgauge, Google Benchmark and NVBench result files into one model."""

from warpgauge.results.dates import parse_date
from warpgauge.results.folders import iterate_runs, result_files
from warpgauge.results.grouping import load_results, pool_runs
from warpgauge.results.model import (
    Axes,
    AxisValue,
    Configuration,
    Group,
    Measurement,
    Run,
    Status,
    Workload,
)
from warpgauge.results.reading import read_runs

__all__ = [
    "Axes",
    "AxisValue",
    "Configuration",
    "Group",
    "Measurement",
    "Run",
    "Status",
    "Workload",
    "iterate_runs",
    "load_results",
    "parse_date",
    "pool_runs",
    "read_runs",
    "result_files",
]
