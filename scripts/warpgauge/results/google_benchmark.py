"""Reads Google Benchmark JSON from 2017 on, and warpgauge's extension of it."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from typing import Any

from warpgauge.results import fields
from warpgauge.results.axes import split_axes
from warpgauge.results.fields import FormatError
from warpgauge.results.model import (
    DEFAULT_TIMER,
    EVENT_RESOLUTION_US,
    Axes,
    Configuration,
    Measurement,
    Run,
    Status,
)
from warpgauge.results.names import parse_run_name

SCHEMA = 1
_MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
_AGGREGATE_SUFFIXES = ("mean", "median", "stddev", "cv")

Row = dict[str, Any]


def read_google_benchmark(document: Mapping[str, Any], path: Path) -> Run:
    context = fields.optional(document, "context", dict) or {}
    run = Run(path, context, {})
    _check_context(context, run.native)
    # Another tool's repetitions share one process, for which the file stands.
    file_id = str(path.absolute())
    for name, rows in _rows_by_run_name(fields.objects(document, "benchmarks")).items():
        try:
            run.configurations[name] = _configuration(name, rows, file_id, run)
        except FormatError as error:
            raise FormatError(f"{name}: {error}") from None
    return run


def _check_context(context: Mapping[str, Any], native: bool) -> None:
    for key in ("gpu_name", "gpu_uuid"):
        fields.optional(context, key, str)
    if not native:
        return
    if fields.number(context, "warpgauge_schema") != SCHEMA:
        raise FormatError(
            f"warpgauge_schema is {context['warpgauge_schema']!r:.20}, and this version reads "
            f"{SCHEMA}: upgrade warpgauge"
        )
    fields.optional(context, "completed", bool)
    fields.optional(context, "warnings", list)
    shard = fields.optional(context, "shard", dict) or {"index": 1, "count": 1}
    if not 1 <= fields.required(shard, "index", int) <= fields.required(shard, "count", int):
        raise FormatError('"shard" must have an index from 1 to its count')


def _rows_by_run_name(rows: list[Row]) -> dict[str, list[Row]]:
    """Each run's repetitions or, where the file holds only aggregates, its median or mean."""
    names = {fields.required(row, "name", str) for row in rows}
    repetitions: dict[str, list[Row]] = defaultdict(list)
    aggregates: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        name, aggregate = _identify(row, names)
        if aggregate is None:
            repetitions[name].append(row)
        elif aggregate in ("median", "mean"):
            aggregates[name][aggregate] = row
    for name, by_kind in aggregates.items():
        if name not in repetitions:
            repetitions[name].append(by_kind.get("median") or by_kind["mean"])
    return repetitions


def _identify(row: Row, names: set[str]) -> tuple[str, str | None]:
    """A row's run name, and which aggregate it is, if any."""
    name = row["name"]
    run_type = row.get("run_type")
    if run_type == "iteration":
        return fields.optional(row, "run_name", str) or name, None
    stem, _, suffix = name.rpartition("_")
    if run_type == "aggregate":
        aggregate = fields.optional(row, "aggregate_name", str) or suffix
        return fields.optional(row, "run_name", str) or stem, aggregate
    # Before 2018 only the suffix tells. A lone `reduce_mean` is a benchmark, so ask for siblings.
    if suffix in _AGGREGATE_SUFFIXES and {f"{stem}_mean", f"{stem}_stddev"} <= names:
        return stem, suffix
    if suffix in ("BigO", "RMS") and ("real_time" not in row or f"{stem}_RMS" in names):
        return stem, suffix
    return name, None


def _configuration(name: str, rows: list[Row], file_id: str, run: Run) -> Configuration:
    first, native = rows[0], run.native
    if native and "benchmark" in first:
        benchmark = fields.required(first, "benchmark", str)
        workload, tuning = _axes(first, "workload"), _axes(first, "tuning")
    else:
        benchmark, axes = parse_run_name(name)
        workload, tuning = split_axes(axes)
    configuration = Configuration(name, benchmark, workload, tuning, details=first)

    by_process: dict[str, list[Measurement]] = defaultdict(list)
    skip_message = ""
    for index, row in enumerate(rows):
        time_us = _time_us(row)
        if row.get("skipped"):
            skip_message = str(row.get("skip_message") or "skipped")
        elif failure := _failure(row, time_us):
            configuration.status = Status.FAILED
            configuration.message = configuration.message or failure
        elif native:
            # A row without an id, such as an aggregate, is known by its content, as a copy is too.
            process_id = str(row.get("process_id") or (run.context.get("date"), index, time_us))
            by_process[process_id].append(_native_measurement(row, process_id, time_us, run))
        else:
            by_process[file_id].append(Measurement(file_id, time_us, _is_unresolved(row)))
    for repetitions in by_process.values():
        if len(repetitions) > 1:
            repetitions[0].time_us = median(each.time_us for each in repetitions)
    configuration.take_measurements([repetitions[0] for repetitions in by_process.values()])
    if configuration.measured and not by_process:
        configuration.status, configuration.message = Status.SKIPPED, skip_message
    return configuration


def _time_us(row: Row) -> float:
    unit = fields.optional(row, "time_unit", str) or "ns"
    if unit not in _MICROSECONDS:
        raise FormatError(f'"time_unit" must be ns, us, ms or s, not {unit!r:.20}')
    return fields.number(row, "real_time") * _MICROSECONDS[unit]


def _failure(row: Row, time_us: float) -> str | None:
    if row.get("error_occurred") or row.get("verification") == "failed":
        unexplained = "wrong output" if row.get("verification") == "failed" else "error"
        return str(row.get("error_message") or unexplained)
    if not fields.is_usable_time(time_us):
        return f"no finite, positive time: real_time is {row.get('real_time', 'missing')!s:.30}"
    return None


def _is_unresolved(row: Row) -> bool:
    # warpgauge::time() marks a plain benchmark by its label.
    return bool(row.get("below_resolution")) or row.get("label") == "below resolution"


def _native_measurement(row: Row, process_id: str, time_us: float, run: Run) -> Measurement:
    cache, timing = row.get("cache"), row.get("timing")
    if cache not in ("cold", "hot", None) or timing not in ("held", "unheld", None):
        raise FormatError('"cache" must be cold or hot, and "timing" held or unheld')
    if cache is None and run.context.get("cache") in ("cold", "hot"):
        cache = run.context["cache"]
    # A plain benchmark on the CPU's clock resolves far less than an event does.
    is_unmarked = "below_resolution" not in row and row["name"].endswith("/manual_time")
    return Measurement(
        process_id,
        time_us,
        _is_unresolved(row) or (is_unmarked and time_us < EVENT_RESOLUTION_US),
        cache,
        timing,
        fields.finite(row, "sm_clock_mhz"),
        fields.finite(row, "spread_us"),
        bool(row.get("throttled_rounds") or row.get("contended_rounds")),
        fields.optional(row, "timer", str) or DEFAULT_TIMER,
        fields.optional(row, "timer_fallback", str),
        mean_us if fields.is_usable_time(mean_us := fields.number(row, "mean_us")) else None,
    )


def _axes(row: Row, key: str) -> Axes:
    axes = fields.optional(row, key, dict) or {}
    if not all(isinstance(value, int | float | str) for value in axes.values()):
        raise FormatError(f'the values of "{key}" must be numbers or text')
    return axes
