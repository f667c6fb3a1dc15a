"""Reads Google Benchmark's JSON from 2017 on, and the plain BENCHMARK()s in warpgauge's files."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from warpgauge.formats import fields, identity, schema
from warpgauge.formats.collecting import collect
from warpgauge.formats.instances import COMPLEXITY_FITS, Row, find_instances
from warpgauge.formats.names import parse_run_name
from warpgauge.model.axes import split_axes
from warpgauge.model.configuration import Configuration
from warpgauge.model.measurement import Method
from warpgauge.model.origin import EVENT_RESOLUTION_US
from warpgauge.model.run import Run

TOOL = "Google Benchmark"
# Which aggregate stands for a benchmark whose repetitions are not in the file, best first.
_TIME_AGGREGATES = ("median", "mean", "min", "max")


def read_google_benchmark(document: Mapping[str, Any], path: Path) -> Run:
    context = fields.optional(document, "context", dict) or {}
    gpu_name, card = (fields.optional(context, k, str) or None for k in ("gpu_name", "gpu_uuid"))
    run = Run(path=path, context=context, gpu_name=gpu_name, card=card)
    rows = list(fields.objects(document, "benchmarks"))
    add_instances(run, rows, lambda name, timed: read_plain(name, timed, run, Method(TOOL)))
    identity.mark_as_one_process(run)
    identity.note_skips(run)
    return run


def add_instances(
    run: Run, rows: list[Row], read: Callable[[str, list[Row]], Configuration]
) -> None:
    """`read` gets each instance's name, and its repetitions or the aggregate that stands in."""
    configurations, fits, untimed = [], [], []
    for instance in find_instances(rows, run.native):
        name, aggregates = instance.name, instance.aggregates
        fits += [f"{name}_{kind}" for kind in COMPLEXITY_FITS if kind in aggregates]
        stand_ins = [aggregates[kind] for kind in _TIME_AGGREGATES if kind in aggregates]
        if timed := instance.repetitions or stand_ins[:1]:
            configurations.append(read(name, timed))
        else:
            untimed += [f"{name}_{kind}" for kind in aggregates if kind not in COMPLEXITY_FITS]
    identity.add_configurations(run, configurations)
    identity.remark(run, "left out, as fits of complexity are not times", fits)
    identity.remark(run, "left out, as they have no median, mean, min or max", untimed)


def read_plain(
    name: str, rows: list[Row], run: Run, method: Method, gate: str | None = None
) -> Configuration:
    benchmark, axes = parse_run_name(name)
    configuration = Configuration(name, benchmark, *split_axes(axes), run, details=rows[0])
    with fields.within(name):
        plain = [_plain_row(name, row, run.native) for row in rows]
    return collect(configuration, plain, method, gate)


def _plain_row(name: str, row: Row, native: bool) -> schema.Row:
    """Takes only Google Benchmark's own fields, since a counter may bear any of our names."""
    plain = schema.Row(
        name,
        # Another tool's repetitions share one process, which is named once all are read.
        process_id=str(row.get("process_id") or "") if native else "one",
        gate_round=fields.optional(row, "gate_round", int) if native else None,
        real_time=None if row.get("real_time") is None else fields.number(row, "real_time"),
        time_unit=fields.optional(row, "time_unit", str) or "ns",
        skipped=bool(row.get("skipped")),
        skip_message=str(row.get("skip_message") or ""),
        error_occurred=bool(row.get("error_occurred")),
        error_message=str(row.get("error_message") or ""),
    )
    time_us = (plain.real_time or 0) * schema.MICROSECONDS.get(plain.time_unit, 1)
    is_on_events = native and name.endswith("/manual_time")
    # warpgauge::time() marks a plain benchmark by its label.
    plain.below_resolution = (
        bool(row.get("below_resolution"))
        or row.get("label") == "below resolution"
        or (is_on_events and time_us < EVENT_RESOLUTION_US)
    )
    return plain
