"""Recovers axes from the run names of files that do not store them as data."""

import re

from warpgauge.results.axes import Axes, AxisValue

# Parts that Google Benchmark appends to say how it ran, not what.
_RUN_SETTING = re.compile(
    r"(manual|real|process)_time|(min_time|min_warmup_time|iterations|repeats):[\d.]+"
)
_INTEGER = re.compile(r"[-+]?\d{1,30}")
_DECIMAL = re.compile(r"[-+]?\d{1,30}\.\d{1,30}")
_NAMED_ARGUMENT = re.compile(r"([^:<]+):(?!:)(.*)", re.DOTALL)
_TEMPLATE = re.compile(r"([^<]+)<(.*)>", re.DOTALL)


def axis_value(text: str) -> AxisValue:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else text


def parse_run_name(name: str) -> tuple[str, Axes]:
    """`scan<float, 4>/1024/block:64/manual_time` is `scan` at template0, template1, arg0, block."""
    benchmark, *parts = _split_outside_brackets(name, "/")
    axes: Axes = {}
    if template := _TEMPLATE.fullmatch(benchmark):
        benchmark = template[1]
        for index, argument in enumerate(_split_outside_brackets(template[2], ",")):
            axes[f"template{index}"] = axis_value(argument.strip())
    position = 0
    for part in parts:
        if _RUN_SETTING.fullmatch(part):
            continue
        named = _NAMED_ARGUMENT.fullmatch(part)
        if not named and position == 0 and isinstance(axis_value(part), str):
            benchmark += f"/{part}"  # A fixture's method, or BENCHMARK_CAPTURE's label.
            continue
        if named and named[1] not in axes:
            axes[named[1]] = axis_value(named[2])
        else:
            axes[f"arg{position}"] = axis_value(named[2] if named else part)
        position += 1
    return benchmark, axes


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    if "<" not in text:
        return text.split(separator)
    parts, start, depth = [], 0, 0
    for index, character in enumerate(text):
        if character == "<":
            depth += 1
        elif character == ">":
            depth = max(depth - 1, 0)
        elif character == separator and depth == 0:
            parts.append(text[start:index])
            start = index + 1
    return [*parts, text[start:]]
