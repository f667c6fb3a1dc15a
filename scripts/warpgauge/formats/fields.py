"""Typed access to parsed JSON, so that a malformed file is refused where it is read.

Our own formats are `declared`. The rest is for other tools' files, whose layouts vary.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_KIND_NAMES = {
    bool: "true or false",
    dict: "an object",
    int: "a whole number",
    list: "a list",
    str: "text",
}
# Far outside any real timing, and safe to square.
_TIME_RANGE_US = (1e-100, 1e100)


class FormatError(Exception):
    """The content is not what its format promises. The caller adds the file's name."""


@contextmanager
def within(part: str) -> Iterator[None]:
    """Names the part of the file in any FormatError."""
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{part}: {error}") from None


def declared(value: Any, kind: type[T]) -> T:
    """`value` is decoded JSON, or JSON that is yet to be decoded."""
    try:
        if isinstance(value, msgspec.Raw):
            return msgspec.json.decode(value, type=kind)
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise FormatError(str(error)) from None


def optional(record: Mapping[str, Any], key: str, kind: type[T]) -> T | None:
    value = record.get(key)
    if value is None or isinstance(value, kind):
        return value
    raise _wrong_kind(key, kind, value)


def _wrong_kind(key: str, kind: type, value: object) -> FormatError:
    return FormatError(f'"{key}" must be {_KIND_NAMES[kind]}, not {value!r:.60}')


def required(record: Mapping[str, Any], key: str, kind: type[T]) -> T:
    value = record.get(key)
    if not isinstance(value, kind):
        raise FormatError(f'"{key}" is missing') if value is None else _wrong_kind(key, kind, value)
    return value


def objects(record: Mapping[str, Any], key: str) -> Iterator[dict[str, Any]]:
    """The objects of a list. Null or absent holds none."""
    for item in optional(record, key, list) or []:
        if not isinstance(item, dict):
            raise FormatError(f'"{key}" must be a list of objects')
        yield item


def number(record: Mapping[str, Any], key: str) -> float:
    """A number, or a number in a string as NVBench writes them. NaN where there is none."""
    value = record.get(key)
    if type(value) is float:
        return value
    if value is None:
        return math.nan
    try:
        return float(str(value))
    except ValueError:
        raise FormatError(f'"{key}" must be a number, not {value!r:.60}') from None


def finite(record: Mapping[str, Any], key: str) -> float | None:
    value = record.get(key)
    if type(value) is not float:
        value = number(record, key)
    return value if math.isfinite(value) else None


def is_usable_time(time_us: float) -> bool:
    return _TIME_RANGE_US[0] < time_us < _TIME_RANGE_US[1]
