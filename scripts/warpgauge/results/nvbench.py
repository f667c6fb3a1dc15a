"""Reads NVBench JSON: one run per device, timed by the cold GPU mean."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warpgauge.results import fields
from warpgauge.results.axes import split_axes
from warpgauge.results.fields import FormatError
from warpgauge.results.model import Axes, Configuration, Measurement, Run, Status
from warpgauge.results.names import axis_value

# The mean is the only statistic that every version writes, so old and new files stay comparable.
# The last two serve benchmarks that make no cold measurement.
_TIME_TAGS = {
    "nv/cold/time/gpu/mean": "cold",
    "nv/batch/time/gpu/mean": "hot",
    "nv/cpu_only/time/cpu/mean": None,
}
_DEVICE_PREFIX = re.compile(r"^Device=\d+ ?")


def read_nvbench(document: Mapping[str, Any], path: Path) -> list[Run]:
    device_names = {
        fields.required(device, "id", int): fields.required(device, "name", str)
        for device in fields.objects(document, "devices")
    }
    runs: dict[int | None, Run] = {}
    for benchmark in fields.objects(document, "benchmarks"):
        benchmark_name = fields.required(benchmark, "name", str)
        for state in fields.objects(benchmark, "states"):
            device = fields.optional(state, "device", int)
            if device not in runs:
                gpu_name = None if device is None else device_names.get(device)
                runs[device] = Run(path, {"gpu_name": gpu_name, "tool": "NVBench"}, {})
            try:
                configuration = _configuration(benchmark_name, state, str(path.absolute()))
            except FormatError as error:
                raise FormatError(f"{benchmark_name}: {error}") from None
            runs[device].configurations[configuration.name] = configuration
    return list(runs.values()) or [Run(path, {"tool": "NVBench"}, {})]


def _configuration(benchmark: str, state: Mapping[str, Any], file_id: str) -> Configuration:
    # The index is left out of the name: the same GPU may sit elsewhere in the other file.
    settings = _DEVICE_PREFIX.sub("", fields.required(state, "name", str))
    axes: Axes = {
        fields.required(axis, "name", str): axis_value(str(axis.get("value")))
        for axis in fields.objects(state, "axis_values")
    }
    name = f"{benchmark}/{settings}" if settings else benchmark
    configuration = Configuration(name, benchmark, *split_axes(axes))
    if state.get("is_skipped"):
        configuration.message = str(state.get("skip_reason") or "skipped")
        # NVBench reports an exception as a skip that begins with these words.
        is_error = configuration.message.startswith("Unexpected error")
        configuration.status = Status.FAILED if is_error else Status.SKIPPED
        return configuration
    summaries = {
        fields.required(summary, "tag", str): summary
        for summary in fields.objects(state, "summaries")
    }
    tag = next((tag for tag in _TIME_TAGS if tag in summaries), None)
    time_us = _value(summaries[tag]) * 1e6 if tag else math.nan
    if tag and fields.is_usable_time(time_us):
        configuration.measurements.append(Measurement(file_id, time_us, cache=_TIME_TAGS[tag]))
    else:
        configuration.status, configuration.message = Status.FAILED, "no finite, positive time"
    return configuration


def _value(summary: Mapping[str, Any]) -> float:
    entries = (entry for entry in fields.objects(summary, "data") if entry.get("name") == "value")
    return fields.number(next(entries, {}), "value")
