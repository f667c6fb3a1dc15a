"""Reads Google Benchmark JSON from 2017 on, and warpgauge's extension of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import median
from typing import Any

from warpgauge.formats import fields, identity
from warpgauge.formats.fields import FormatError
from warpgauge.formats.instances import COMPLEXITY_FITS, Row, find_instances
from warpgauge.formats.names import parse_run_name
from warpgauge.formats.remarks import remark
from warpgauge.model.axes import Axes, split_axes
from warpgauge.model.configuration import (
    DEFAULT_TIMER,
    EVENT_RESOLUTION_US,
    Configuration,
    Measurement,
    Run,
    Status,
)
from warpgauge.model.inventory import read_inventory

SCHEMA = 1
_MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
# Which aggregate stands for a benchmark whose repetitions are not in the file, best first.
_TIME_AGGREGATES = ("median", "mean", "min", "max")


def read_google_benchmark(document: Mapping[str, Any], path: Path) -> Run:
    context = fields.optional(document, "context", dict) or {}
    run = Run(path, context, {})
    _check_context(context, run.native)
    rows = fields.objects(document, "benchmarks")
    plain_rows = _take_own_rows(rows, run) if run.native else list(rows)
    _take_plain_rows(plain_rows, run)
    if run.native:
        for name, operations in read_inventory(document).items():
            if name in run.configurations:
                run.configurations[name].operations = operations
    else:
        identity.mark_as_one_process(run)
        identity.note_skips(run)
    return run


def _take_own_rows(rows: Iterable[Row], run: Run) -> list[Row]:
    """Adds the configurations that warpgauge timed to `run`, and returns the other rows.

    They may fill hundreds of megabytes, so no row is kept but each configuration's first.
    """
    collectors: dict[str, _Collector] = {}
    others = []
    for row in rows:
        name = fields.optional(row, "run_name", str) or fields.required(row, "name", str)
        is_aggregate = row.get("run_type") == "aggregate"
        if name not in collectors and "benchmark" in row and not is_aggregate:
            collectors[name] = _Collector(name, row, run)
        if name not in collectors:
            others.append(row)
        elif not is_aggregate:
            collectors[name].add(row)
    run.configurations = {name: each.finish() for name, each in collectors.items()}
    return [row for row in others if (row.get("run_name") or row["name"]) not in collectors]


def _take_plain_rows(rows: list[Row], run: Run) -> None:
    configurations, fits, untimed = [], [], []
    for instance in find_instances(rows, run.native):
        name, aggregates = instance.name, instance.aggregates
        fits += [f"{name}_{kind}" for kind in COMPLEXITY_FITS if kind in aggregates]
        stand_ins = [aggregates[kind] for kind in _TIME_AGGREGATES if kind in aggregates]
        if timed := instance.repetitions or stand_ins[:1]:
            collector = _Collector(name, timed[0], run)
            for row in timed:
                collector.add(row)
            configurations.append(collector.finish())
        else:
            untimed += [f"{name}_{kind}" for kind in aggregates if kind not in COMPLEXITY_FITS]
    identity.add_configurations(run, configurations)
    run.notes += remark(run.path, "left out, as fits of complexity are not times", fits)
    run.notes += remark(run.path, "left out, as they have no median, mean, min or max", untimed)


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
    fields.finite(context, "sustained_seconds")
    shard = fields.optional(context, "shard", dict) or {"index": 1, "count": 1}
    if not 1 <= fields.required(shard, "index", int) <= fields.required(shard, "count", int):
        raise FormatError('"shard" must have an index from 1 to its count')


class _Collector:
    """Makes one configuration of its rows."""

    def __init__(self, name: str, first: Row, run: Run) -> None:
        self._name, self._first = name, first
        self._context, self._native = run.context, run.native
        self._by_process: dict[str, list[Measurement]] = defaultdict(list)
        self._rows = 0
        self._failure = self._skip_message = ""

    def add(self, row: Row) -> None:
        try:
            time_us = _time_us(row)
            if row.get("skipped"):
                self._skip_message = str(row.get("skip_message") or "skipped")
            elif failure := _failure(row, time_us):
                self._failure = self._failure or failure
            else:
                measurement = self._measurement(row, time_us)
                self._by_process[measurement.process_id].append(measurement)
        except FormatError as error:
            raise FormatError(f"{self._name}: {error}") from None
        self._rows += 1

    def finish(self) -> Configuration:
        try:
            configuration = Configuration(self._name, *self._place(), details=self._first)
        except FormatError as error:
            raise FormatError(f"{self._name}: {error}") from None
        for repetitions in self._by_process.values():
            if len(repetitions) > 1:
                repetitions[0].time_us = median(each.time_us for each in repetitions)
        configuration.take_measurements([each[0] for each in self._by_process.values()])
        if self._failure:
            configuration.status, configuration.message = Status.FAILED, self._failure
        elif not self._by_process:
            configuration.status, configuration.message = Status.SKIPPED, self._skip_message
        return configuration

    def _measurement(self, row: Row, time_us: float) -> Measurement:
        if not self._native:
            # Another tool's repetitions share one process, which is named once all are read.
            return Measurement("", time_us, _is_unresolved(row))
        # A row without an id, such as an aggregate, is known by its content, as a copy is too.
        process_id = row.get("process_id") or (self._context.get("date"), self._rows, time_us)
        return _native_measurement(row, str(process_id), time_us, self._context)

    def _place(self) -> tuple[str, Axes, Axes]:
        """The benchmark, the workload axes and the tuning axes."""
        first = self._first
        if self._native and "benchmark" in first:
            benchmark = fields.required(first, "benchmark", str)
            return benchmark, _axes(first, "workload"), _axes(first, "tuning")
        benchmark, axes = parse_run_name(self._name)
        return benchmark, *split_axes(axes)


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


def _native_measurement(
    row: Row, process_id: str, time_us: float, context: Mapping[str, Any]
) -> Measurement:
    cache, timing = row.get("cache"), row.get("timing")
    if cache not in ("cold", "hot", None) or timing not in ("held", "unheld", None):
        raise FormatError('"cache" must be cold or hot, and "timing" held or unheld')
    if cache is None and context.get("cache") in ("cold", "hot"):
        cache = context["cache"]
    mean_us = fields.number(row, "mean_us")
    # A plain benchmark on the CPU's clock resolves far less than an event does.
    is_unmarked = "below_resolution" not in row and str(row.get("name")).endswith("/manual_time")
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
        mean_us if fields.is_usable_time(mean_us) else None,
    )


def _axes(row: Row, key: str) -> Axes:
    axes = fields.optional(row, key, dict) or {}
    if not all(isinstance(value, int | float | str) for value in axes.values()):
        raise FormatError(f'the values of "{key}" must be numbers or text')
    return axes
