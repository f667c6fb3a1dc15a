"""Reads NVBench JSON: one run per device, timed by the cold and the batch GPU mean."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warpgauge.formats import fields, identity
from warpgauge.formats.fields import FormatError
from warpgauge.formats.names import axis_value
from warpgauge.model.axes import Axes, split_axes
from warpgauge.model.configuration import Configuration, Status
from warpgauge.model.measurement import Measurement, Method
from warpgauge.model.metric import BATCH_TIME, TIME
from warpgauge.model.run import Run

Record = Mapping[str, Any]

TOOL = "NVBench"
_BATCH = ("hot", "batch GPU mean")
# The mean is the only statistic that every version writes, so old and new files stay comparable.
# Tag -> the cache mode and the statistic's name. The first that a state has is its time.
_TIME_TAGS = {
    "nv/cold/time/gpu/mean": ("cold", "cold GPU mean"),
    "Average GPU Time (Cold)": ("cold", "cold GPU mean"),
    "nv/batch/time/gpu/mean": _BATCH,
    "Average GPU Time (Batch)": _BATCH,
    "nv/cpu_only/time/cpu/mean": (None, "CPU mean"),
}
_CLOCK_TAG = "nv/cold/sm_clock_rate/mean"
_DEVICE_PREFIX = re.compile(r"^Device=\d+ ?")
# Enough to tell any two intended values apart, and to hide the rounding of 0.1 + 0.2.
_AXIS_DIGITS = 12


def read_nvbench(document: Record, path: Path) -> list[Run]:
    devices = {
        fields.required(each, "id", int): each for each in fields.objects(document, "devices")
    }
    by_device: dict[int | None, list[tuple[str, Record]]] = defaultdict(list)
    stateless = []
    for benchmark in fields.objects(document, "benchmarks"):
        name = fields.required(benchmark, "name", str)
        with fields.within(name):
            states = named_list(benchmark, "states", "name")
            for state in states:
                by_device[fields.optional(state, "device", int)].append((name, state))
        if not states:
            stateless.append(name)

    runs = []
    cards: Counter[str | None] = Counter()
    for index in sorted(by_device, key=lambda each: (each is None, each)) or [None]:
        context = _context(document, {} if index is None else devices.get(index, {}))
        run = Run(path=path, context=context, gpu_name=context["gpu_name"] or None)
        configurations = []
        for name, named_state in by_device[index]:
            with fields.within(name):
                configurations.append(_configuration(name, named_state, run))
        cards[run.gpu_name] += 1
        if (card := cards[run.gpu_name]) > 1:
            configurations = [identity.with_suffix(c, f" (card {card})") for c in configurations]
            run.notes.append(
                f"{path}: device {index} is another card of one model. It is judged apart, "
                f'under names that end in "(card {card})".'
            )
        identity.add_configurations(run, configurations)
        identity.mark_as_one_process(run)
        identity.note_skips(run)
        runs.append(run)
    identity.remark(runs[0], "benchmarks without a state, and so without a time", stateless)
    return runs


def _context(document: Record, device: Record) -> dict[str, Any]:
    """Under the names that warpgauge and Google Benchmark use, where they have one."""
    meta = fields.optional(document, "meta", dict) or {}
    versions = fields.optional(meta, "version", dict) or {}
    version = fields.optional(versions, "nvbench", dict) or {}
    layout = fields.optional(versions, "json", dict) or {}
    if layout.get("major", 1) != 1:
        raise FormatError(
            f"NVBench's JSON version is {layout['major']!r:.20}, and this version of warpgauge "
            "reads 1: upgrade warpgauge"
        )
    # NVBench's version number stood at 0.1.0 for years, so the commit tells more.
    release = [str(version.get("string") or ""), str(version.get("git_sha") or "")[:7]]
    stated = {
        "executable": next(iter(fields.optional(meta, "argv", list) or []), None),
        "library_version": " ".join(filter(None, release)) or None,
        "gpu_index": device.get("id"),
        "nvbench_device": device or None,
    }
    gpu_name = fields.required(device, "name", str) if device else None
    known = {key: value for key, value in stated.items() if value is not None}
    return {"tool": TOOL, "gpu_name": gpu_name, **known}


def state_name(benchmark: str, state: Record) -> str:
    # The index is left out of the name: the same GPU may sit elsewhere in the other file.
    settings = _DEVICE_PREFIX.sub("", fields.required(state, "name", str))
    return f"{benchmark}/{_with_exact_values(settings, _axes(state))}" if settings else benchmark


def _axes(state: Record) -> Axes:
    return {
        fields.required(axis, "name", str): axis_value(str(axis.get("value")))
        for axis in named_list(state, "axis_values", "name")
    }


def _configuration(benchmark: str, state: Record, run: Run) -> Configuration:
    name = state_name(benchmark, state)
    configuration = Configuration(name, benchmark, *split_axes(_axes(state)), run)
    configuration.details = {"nvbench_benchmark": benchmark}
    if state.get("is_skipped"):
        configuration.message = str(state.get("skip_reason") or "skipped")
        # NVBench reports an exception as a skip that begins with these words.
        is_error = configuration.message.startswith("Unexpected error")
        configuration.status = Status.FAILED if is_error else Status.SKIPPED
        return configuration
    summaries = {
        fields.required(summary, "tag", str): summary
        for summary in named_list(state, "summaries", "tag")
    }
    times_us = {
        _TIME_TAGS[tag]: _value(summaries[tag]) * 1e6 for tag in _TIME_TAGS if tag in summaries
    }
    if not times_us or not fields.is_usable_time(next(iter(times_us.values()))):
        configuration.status, configuration.message = Status.FAILED, "no finite, positive time"
        return configuration
    (cache, statistic), time_us = next(iter(times_us.items()))
    values = {TIME.name: time_us}
    if cache == "cold" and fields.is_usable_time(times_us.get(_BATCH, math.nan)):
        values[BATCH_TIME.name] = times_us[_BATCH]
    clock_mhz = _value(summaries.get(_CLOCK_TAG, {})) / 1e6
    measurement = Measurement("", values, Method(TOOL, cache=cache))
    measurement.sm_clock_mhz = clock_mhz if 0 < clock_mhz < math.inf else None
    configuration.details = {**configuration.details, "statistic": statistic}
    configuration.measurements.append(measurement)
    return configuration


def _with_exact_values(settings: str, axes: Axes) -> str:
    """NVBench prints five digits of a number, so 0.999991 and 0.999994 would share a name."""
    for axis, value in axes.items():
        if not isinstance(value, str) and abs(value) < 1e300:
            printed, exact = f"{value:.5g}", f"{value:.{_AXIS_DIGITS}g}"
            if float(printed) != float(exact):
                spaced = f" {settings} ".replace(f" {axis}={printed} ", f" {axis}={exact} ")
                settings = spaced[1:-1]
    return settings


def named_list(record: Record, key: str, name_key: str) -> list[dict[str, Any]]:
    """A list of objects. Until 2022 it was one object, with each item under its name."""
    items = record.get(key)
    if isinstance(items, dict) and all(isinstance(item, dict) for item in items.values()):
        return [item | {name_key: name} for name, item in items.items()]
    return list(fields.objects(record, key))


def _value(summary: Record) -> float:
    entries = (entry for entry in fields.objects(summary, "data") if entry.get("name") == "value")
    # Until 2022 the entries stood in the summary itself.
    return fields.number(next(entries, fields.optional(summary, "value", dict) or {}), "value")
