"""Writes what another tool measured as rows of our result file, which can hold many processes."""

from typing import Any

from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.metric import BATCH_TIME

Row = dict[str, Any]

# What a reader of the other tool's row may still want.
_KEPT = (
    *("iterations", "threads", "label", "statistic", "nvbench_benchmark"),
    *("bytes_per_second", "items_per_second"),
)


def named(name: str, benchmark: str, workload: object, tuning: object) -> Row:
    return {
        "name": name,
        "run_name": name,
        "run_type": "iteration",
        "benchmark": benchmark,
        "workload": workload,
        "tuning": tuning,
    }


def timed(time_us: float) -> Row:
    # Google Benchmark's compare.py needs a cpu_time.
    return {"real_time": time_us, "cpu_time": time_us, "time_unit": "us"}


def failed(message: str) -> Row:
    return timed(0.0) | {"error_occurred": True, "error_message": message}


def skipped(message: str) -> Row:
    return timed(0.0) | {"skipped": True, "skip_message": message}


def row_of(configuration: Configuration, tool: str) -> Row:
    """Of one process. It reads back with the same name, axes, times and method."""
    each = configuration
    row = named(each.name, each.benchmark, each.workload, each.tuning) | {"tool": tool}
    if not each.measured:
        return row | (failed if each.status is Status.FAILED else skipped)(each.message)
    (measurement,) = each.measurements
    optional = {key: each.details.get(key) for key in _KEPT} | {
        "batch_us": measurement.values.get(BATCH_TIME.name),
        "cache": measurement.method.cache,
        "sm_clock_mhz": measurement.sm_clock_mhz,
    }
    known = {key: value for key, value in optional.items() if value is not None}
    return row | timed(measurement.time_us) | known
