"""Recovers axes from the run names of files that do not store them as data."""

import re

from warpgauge.model.axes import Axes, AxisValue

# Parts that Google Benchmark appends to say how it ran, not what.
_RUN_SETTING = re.compile(
    r"(manual|real|process)_time|(min_time|min_warmup_time|iterations|repeats):[\d.]+"
)
_INTEGER = re.compile(r"[-+]?\d{1,30}")
_DECIMAL = re.compile(r"[-+]?\d{1,30}(\.\d{1,30}|(\.\d{1,30})?e[-+]\d\d)")
_NAMED_ARGUMENT = re.compile(r"([^:<]+):(?!:)(.*)", re.DOTALL)


def axis_value(text: str) -> AxisValue:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else text


def parse_run_name(name: str) -> tuple[str, Axes]:
    """`scan<float, 4>/1024/block:64/manual_time` is `scan` at template0, template1, arg0, block."""
    head, *parts = _split_outside_brackets(name, "/")
    benchmark, arguments = _without_templates(head)
    axes: Axes = {}
    for index, argument in enumerate(arguments):
        named = _NAMED_ARGUMENT.fullmatch(argument)
        if named and named[1] not in axes:
            axes[named[1]] = axis_value(named[2].strip())
        else:
            axes[f"template{index}"] = axis_value(argument)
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


def _without_templates(text: str) -> tuple[str, list[str]]:
    """`sum<int,Block:64>.plain<4>` is `sum.plain` with the arguments `int`, `Block:64` and `4`."""
    if "<" not in text:
        return text, []
    outside, lists, start, depth = "", [], 0, 0
    for index, character in enumerate(text):
        if character == "<":
            start = start if depth else index + 1
            depth += 1
        elif character == ">" and depth:
            depth -= 1
            if not depth:
                lists.append(text[start:index])
        elif not depth:
            outside += character
    if depth or not outside:
        return text, []
    return outside, [part.strip() for each in lists for part in _split_outside_brackets(each, ",")]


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
